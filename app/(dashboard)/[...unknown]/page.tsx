import { notFound } from "next/navigation";

/** Without this, an unknown address would get Next's own page, outside the dashboard's layout. */
export default function UnknownPage(): never {
  notFound();
}
