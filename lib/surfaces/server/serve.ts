import { once } from "node:events";
import { createSignInCode, ownerTokenPath } from "@/lib/features/access/owner";
import { releaseJobsOfDeadHolders } from "@/lib/platform/jobs/recover";
import { openContext } from "@/lib/platform/open-context";
import { SIGN_IN_LINK_PATH } from "@/lib/surfaces/http/routes/session";
import { type ServerOptions, startServer } from "./start";

/** Runs Driftpen until it is told to stop. */
export async function serve(options: ServerOptions & { sample?: boolean }): Promise<void> {
  const { ctx, close } = await openContext(process.env);
  try {
    await releaseJobsOfDeadHolders(ctx);
    const code = await createSignInCode(ctx);
    const server = await startServer(ctx, options);

    console.log(`Driftpen is listening on ${server.url}`);
    console.log(
      `Sign in (works once): ${new URL(`${SIGN_IN_LINK_PATH}?code=${code}`, ctx.config.public_url ?? server.url)}`,
    );
    if (!ctx.env.DRIFTPEN_TOKEN) console.log(`The owner's API token is in ${ownerTokenPath(ctx)}`);

    await Promise.race([once(process, "SIGTERM"), once(process, "SIGINT")]);
    await server.close();
  } finally {
    await close();
  }
}
