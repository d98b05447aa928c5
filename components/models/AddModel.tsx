import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/Button";

/** `quiet` is for a page whose main action is another. */
export function AddModel({ quiet }: { quiet?: boolean }): ReactNode {
  return (
    <ButtonLink variant={quiet ? undefined : "primary"} href="/models/new">
      Add a model
    </ButtonLink>
  );
}
