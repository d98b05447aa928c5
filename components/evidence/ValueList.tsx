import type { ReactNode } from "react";
import { Facts } from "@/components/ui/Facts";
import { formatCount, formatNumber } from "@/components/ui/format";
import styles from "./evidence.module.css";

/** Any result as a readable list, for those that have no chart of their own. What is empty is left out. */
export function ValueList({ value }: { value: unknown }): ReactNode {
  if (isEmpty(value)) return null;
  if (typeof value === "number") return Number.isInteger(value) ? formatCount(value) : formatNumber(value);
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) {
    return (
      <ul className={styles.items}>
        {value.map((item, place) => (
          <li key={place}>
            <ValueList value={item} />
          </li>
        ))}
      </ul>
    );
  }
  const facts = Object.entries(value as object)
    .filter(([, item]) => !isEmpty(item))
    .map(([name, item]) => [name.replaceAll("_", " "), <ValueList key={name} value={item} />]);
  return (
    <div className={styles.values}>
      <Facts facts={Object.fromEntries(facts)} />
    </div>
  );
}

function isEmpty(value: unknown): boolean {
  return value === null || value === undefined || (typeof value === "object" && Object.values(value).every(isEmpty));
}
