import type { z } from "zod";
import { permit } from "@/lib/core/access";
import { ModelSettings } from "@/lib/core/models/settings";
import type { Context } from "@/lib/platform/context";
import type { TablePreview } from "@/lib/platform/tables/preview";
import type { Upload } from "./upload";

export const PreviewQuery = ModelSettings.pick({ encoding: true, date_order: true });

export function previewUpload(
  ctx: Context,
  { path }: Upload,
  options: z.output<typeof PreviewQuery>,
): Promise<TablePreview> {
  permit(ctx, "manage");
  return ctx.compute("previewTable", { path, options });
}
