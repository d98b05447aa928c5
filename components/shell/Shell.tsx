import Link from "next/link";
import type { ReactNode } from "react";
import { Tabs } from "@/components/ui/Tabs";
import { Wordmark } from "@/components/ui/Wordmark";
import type { Actor } from "@/lib/core/access";
import { KeepFresh } from "./KeepFresh";
import { SignOut } from "./SignOut";
import styles from "./shell.module.css";

interface Props {
  actor: Actor;
  pendingApprovals: number;
  children: ReactNode;
}

export function Shell({ actor, pendingApprovals, children }: Props): ReactNode {
  const count = pendingApprovals > 0 && <span className={styles.count}>{pendingApprovals}</span>;
  const sections = [
    { href: "/", label: "Home" },
    { href: "/models", label: "Models" },
    { href: "/approvals", label: <>Approvals {count}</> },
    { href: "/runs", label: "Investigations" },
    { href: "/incidents", label: "Incidents" },
    { href: "/ask", label: "Ask" },
    { href: "/audit", label: "Audit" },
    { href: "/settings", label: "Settings" },
  ];
  return (
    <>
      <header className="masthead">
        <a className={`button ${styles.skip}`} href="#content">
          Skip to the content
        </a>
        <div className="page">
          <Link href="/" className={styles.home}>
            <Wordmark />
          </Link>
          <Tabs label="Sections" tabs={sections} className={styles.sections} />
          <SignOut name={actor.name} />
        </div>
      </header>
      <main id="content" className="page stack">
        <KeepFresh />
        {children}
      </main>
    </>
  );
}
