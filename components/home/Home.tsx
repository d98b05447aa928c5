import Link from "next/link";
import type { ReactNode } from "react";
import { ApprovalCards } from "@/components/approvals/ApprovalCards";
import { IncidentTable } from "@/components/incidents/IncidentTable";
import { AddModel } from "@/components/models/AddModel";
import { ModelRows } from "@/components/models/ModelRows";
import { PageHeader } from "@/components/ui/PageHeader";
import { Panel } from "@/components/ui/Panel";
import { type Actor, may } from "@/lib/core/access";
import type { Page } from "@/lib/core/paging";
import type { ListedIncident } from "@/lib/features/alerts/queries/incidents";
import type { ListedApproval } from "@/lib/features/deciding/queries/approvals";
import type { Fleet } from "@/lib/features/watching/queries/conditions";
import type { ModelSummary } from "@/lib/features/watching/queries/summaries";
import { headline } from "./headline";
import styles from "./home.module.css";

interface Props {
  actor: Actor;
  fleet: Fleet;
  /** The most pressing. */
  shown: ModelSummary[];
  pending: Page<ListedApproval>;
  incidents: Page<ListedIncident>;
}

export function Home({ actor, fleet, shown, pending, incidents }: Props): ReactNode {
  const { title, detail } = headline(fleet.counts, incidents.items.length > 0);
  return (
    <>
      <PageHeader title={title}>{detail}</PageHeader>
      <ApprovalCards approvals={pending.items} />
      {pending.next !== null && <Link href="/approvals">See every waiting approval</Link>}
      <section className="stack-tight">
        <header className={styles.heading}>
          <h2>Models</h2>
          <div className="row">{may(actor, "manage") && <AddModel quiet />}</div>
        </header>
        <ModelRows summaries={shown} />
        {fleet.size > shown.length && <Link href="/models">See all {fleet.size} models</Link>}
      </section>
      {incidents.items.length > 0 && (
        <section className="stack-tight">
          <header className={styles.heading}>
            <h2>Open incidents</h2>
            {incidents.next !== null && <Link href="/incidents">See them all</Link>}
          </header>
          <Panel>
            <IncidentTable incidents={incidents.items} mayDecide={may(actor, "decide")} />
          </Panel>
        </section>
      )}
    </>
  );
}
