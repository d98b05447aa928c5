import type { ReactNode } from "react";

interface Props {
  title: ReactNode;
  /** Above the title: what kind of thing this is, or a link to where it belongs. */
  eyebrow?: ReactNode;
  /** Beside the title. */
  badges?: ReactNode;
  actions?: ReactNode;
  /** A sentence below the title. */
  children?: ReactNode;
}

export function PageHeader({ title, eyebrow, badges, actions, children }: Props): ReactNode {
  return (
    <header className="page-header">
      <div className="page-heading">
        {eyebrow && <p className="eyebrow">{eyebrow}</p>}
        <div className="row">
          <h1>{title}</h1>
          {badges}
        </div>
        {children && <p className="lede">{children}</p>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </header>
  );
}
