/** Tests start the real CLI and compute threads, which run from `dist`. */
export default async function buildBeforeTests() {
  await import("../../esbuild.config");
}
