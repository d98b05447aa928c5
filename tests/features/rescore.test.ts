import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { listInvestigations } from "@/lib/features/deciding/queries/investigations";
import { checkWaiting } from "@/lib/features/deciding/take-check";
import { rescoreInTurn, rescoreWindows } from "@/lib/features/deciding/take-labels";
import { addBatch } from "@/lib/features/intake/add-batch";
import { addLabels } from "@/lib/features/intake/add-labels";
import { gatherWaitingFiles } from "@/lib/features/intake/recut";
import { setReference } from "@/lib/features/intake/set-reference";
import { findLatestCheck } from "@/lib/features/judging/queries/checks";
import { createModel, NewModel } from "@/lib/features/models/create";
import { getModel } from "@/lib/features/models/queries/models";
import { testContext } from "@/tests/support/context";
import { temporaryFolder } from "@/tests/support/folders";
import { DELIVERY, orders, toCsv } from "@/tests/support/rows";

const harmed = orders(1000, { seed: 2, firstId: 1000, delay: 2 });
const labelsOf = (rows) => upload(rows.map(({ id, minutes }) => ({ id, minutes })));

function upload(rows) {
  const path = join(temporaryFolder(), "rows.csv");
  writeFileSync(path, toCsv(rows));
  return { path };
}

function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

/** One checked window whose labels have just come. No worker runs, so each test says who scores it and when. */
async function windowWithNewLabels() {
  const { ctx } = await testContext();
  const { name } = await createModel(ctx, NewModel.parse(DELIVERY));
  await setReference(ctx, name, upload(orders(1000)));
  const model = await getModel(ctx, name);
  const checkIntoPeriod = async (rows) => {
    await addBatch(ctx, name, upload(rows));
    await checkWaiting(ctx, model, { files: await gatherWaitingFiles(ctx, model), period: { start: 0, end: 1000 } });
  };
  await checkIntoPeriod(harmed.map(({ minutes, late, ...features }) => features));
  await addLabels(ctx, name, labelsOf(harmed));

  const rescore = (context = ctx) => rescoreWindows(context, { model_name: name });
  /** Has `meanwhile` happen after this scoring has read the window, and before it commits. */
  const rescoreSlowly = (meanwhile) =>
    rescore({
      ...ctx,
      compute: async (task, input) => {
        const result = await ctx.compute(task, input);
        if (task === "scoreWindow") await meanwhile();
        return result;
      },
    });
  return { ctx, name, rescore, rescoreSlowly, checkIntoPeriod, window: () => findLatestCheck(ctx, model) };
}

test("two scorings of the same labels open one run, and both give it", async () => {
  const { ctx, rescore } = await windowWithNewLabels();
  const given = await Promise.all([rescore(), rescore()]);
  const { items } = await listInvestigations(ctx, { limit: 10 });
  expect(items).toHaveLength(1);
  expect(given).toEqual([items[0].thread_id, items[0].thread_id]);
});

test("within a process, the same labels are scored once", async () => {
  const { ctx, name } = await windowWithNewLabels();
  const compute = vi.fn(ctx.compute);
  const given = await Promise.all([1, 2].map(() => rescoreInTurn({ ...ctx, compute }, { model_name: name })));
  expect(given).toEqual([expect.any(String), given[0]]);
  expect(compute.mock.calls.filter(([task]) => task === "scoreWindow")).toHaveLength(1);
});

test("a scoring that is first only with a window that holds no news opens no second run", async () => {
  const { ctx, name, rescore, rescoreSlowly } = await windowWithNewLabels();
  const later = orders(1000, { seed: 3, firstId: 2000, delay: 2 });
  await addBatch(ctx, name, upload(later));
  const model = await getModel(ctx, name);
  await checkWaiting(ctx, model, { files: await gatherWaitingFiles(ctx, model) });
  const [hasRead, hasCommitted] = [gate(), gate()];
  let second: Promise<string | null>;
  const first = await rescoreSlowly(async () => {
    await addLabels(ctx, name, labelsOf(later));
    second = rescoreSlowly(() => {
      hasRead.open();
      return hasCommitted.opened;
    });
    await hasRead.opened;
  });
  hasCommitted.open();
  expect([first, await second, await rescore()]).toEqual([expect.any(String), first, null]);
});

test("a slow scoring does not bury a correction that came after a quicker one", async () => {
  const { ctx, name, rescore, rescoreSlowly, window } = await windowWithNewLabels();
  await rescore();
  await addLabels(ctx, name, labelsOf(harmed));
  await rescoreSlowly(async () => {
    await rescore();
    await addLabels(ctx, name, labelsOf(orders(1000, { seed: 2, firstId: 1000 })));
  });
  await rescore();
  expect((await window()).metric.value).toBeLessThan(2.2);
});

test("a slow scoring does not undo the late rows that joined its window", async () => {
  const { ctx, name, rescore, rescoreSlowly, checkIntoPeriod, window } = await windowWithNewLabels();
  await rescore();
  await addLabels(ctx, name, labelsOf(harmed));
  await rescoreSlowly(() => checkIntoPeriod(orders(500, { seed: 3, firstId: 2000 })));
  await rescore();
  expect(await window()).toMatchObject({ rows: 1500, labelled_rows: 1500 });
});
