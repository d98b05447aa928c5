import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/Button";
import { EmptyState } from "@/components/ui/EmptyState";

export default function NotFoundPage(): ReactNode {
  return (
    <EmptyState title="There is nothing at this address" action={<ButtonLink href="/">Go home</ButtonLink>}>
      The link may be mistyped, or what it pointed to has been deleted.
    </EmptyState>
  );
}
