import Link from "next/link";
import type { ComponentProps, ReactNode } from "react";

interface Look {
  variant?: "primary" | "danger" | "quiet";
  size?: "small" | "large";
}

type ButtonProps = ComponentProps<"button"> & Look & { pending?: boolean };

export function Button({ variant, size, pending, disabled, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className="button"
      data-variant={variant}
      data-size={size}
      aria-busy={pending}
      disabled={disabled || pending}
      {...rest}
    />
  );
}

export function ButtonLink({ variant, size, ...rest }: ComponentProps<typeof Link> & Look): ReactNode {
  return <Link className="button" data-variant={variant} data-size={size} {...rest} />;
}
