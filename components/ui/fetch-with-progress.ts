import type { Send } from "@/lib/surfaces/library/client";

/** `fetch` cannot say how much of a body has gone, so a file goes by XMLHttpRequest. */
export function fetchWithProgress(report: (share: number | undefined) => void): Send {
  return (address, init) => {
    const { method = "GET", headers, body } = init;
    if (!(body instanceof Blob)) return fetch(address, init);

    return new Promise((resolve, reject) => {
      const request = new XMLHttpRequest();
      request.open(method, address);
      for (const [name, value] of new Headers(headers)) request.setRequestHeader(name, value);
      request.upload.onprogress = ({ loaded, total }) => report(loaded / total);
      request.upload.onloadend = () => report(undefined);
      request.onerror = () => reject(new TypeError("The upload failed."));
      request.onload = () => {
        const headers = { "content-type": request.getResponseHeader("content-type") ?? "" };
        resolve(new Response(request.responseText, { status: request.status, headers }));
      };
      request.send(body);
    });
  };
}
