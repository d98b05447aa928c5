import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";
import { modelPath } from "@/lib/core/links";

/** For lists, where fetching each row's page ahead would cost the server more than the list did. */
export function RowLink(props: ComponentProps<typeof Link>): ReactNode {
  return <Link prefetch={false} {...props} />;
}

export function ModelLink({ name }: { name: string }): ReactNode {
  return (
    <RowLink className="model-link" href={modelPath(name)} title={name}>
      {name}
    </RowLink>
  );
}
