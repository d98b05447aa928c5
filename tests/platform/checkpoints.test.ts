import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { validate } from "@langchain/langgraph-checkpoint-validation";
import { LibsqlSaver } from "@/lib/platform/checkpoints/saver";
import { openContext } from "@/lib/platform/open-context";

const root = mkdtempSync(join(tmpdir(), "driftpen-"));
const closers = new Map();

validate({
  checkpointerName: "LibsqlSaver",
  async createCheckpointer() {
    const { ctx, close } = await openContext({ DRIFTPEN_DATA_DIR: mkdtempSync(join(root, "data-")) });
    const saver = new LibsqlSaver(ctx);
    closers.set(saver, close);
    return saver;
  },
  destroyCheckpointer: (saver) => closers.get(saver)(),
  afterAll: () => rmSync(root, { recursive: true }),
});
