import type { Context } from "@/lib/platform/context";
import { defaultProvider, isVendor, type Provider } from "./providers";

/** The one provider that is shown evidence and history, as the analyst and in ops chat. */
export function analystProvider(host: Pick<Context, "config" | "env">): Provider | undefined {
  const provider = defaultProvider(host);
  return host.config.analyst === "provider" && provider && isVendor(provider) ? provider : undefined;
}
