import type { ServerResponse } from "node:http";

/** Set on Node's own response, so that Next's pages get them as the API does. */
export function setSecurityHeaders(response: ServerResponse, dev: boolean): void {
  const policy = [
    "default-src 'self'",
    // Next starts its pages from inline scripts, and its development mode evaluates code.
    `script-src 'self' 'unsafe-inline'${dev ? " 'unsafe-eval'" : ""}`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self' data:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ];
  response.setHeader("content-security-policy", policy.join("; "));
  response.setHeader("referrer-policy", "same-origin");
  response.setHeader("x-content-type-options", "nosniff");
  response.setHeader("x-frame-options", "DENY");
  if (response.req.url?.startsWith("/api/")) response.setHeader("cache-control", "no-store");
}
