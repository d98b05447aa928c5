import { type Comparison, compareColumn } from "@/lib/core/checks/compare";
import type { RawColumn } from "@/lib/core/checks/profile";
import { profileColumn } from "@/lib/core/checks/profile-columns";

export default function compareRaw([reference, current]: RawColumn[]): Comparison {
  return compareColumn(profileColumn(reference), profileColumn(current));
}
