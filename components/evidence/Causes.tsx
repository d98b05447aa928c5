import type { ReactNode } from "react";
import { Facts } from "@/components/ui/Facts";
import { formatPercent, formatTime } from "@/components/ui/format";
import type { ResultOf } from "@/lib/agent/tools/call";
import type { Moment } from "@/lib/core/triage/evidence";
import { Intervals } from "./Intervals";

function describeMoment(moment: Moment | null): string | null {
  if (!moment) return null;
  const place = moment.window === null ? "in the reference" : `at check ${moment.window}`;
  return moment.time ? `${formatTime(moment.time)} UTC, ${place}` : place;
}

/** Which drifted columns the model leans on, where the errors are, and when it began. */
export function Causes({ result: { explanation } }: { result: ResultOf<"get_explanation"> }): ReactNode {
  if (!explanation) return null;
  const { drivers, segment, onset, earlier_season } = explanation;
  return (
    <>
      <Intervals
        caption="Drifted columns, by their share in the model's output"
        intervals={drivers.map(({ name, importance }) => ({ label: name, value: importance }))}
        format={formatPercent}
        bars
      />
      {segment && (
        <Intervals
          caption={`Where ${segment.description}`}
          intervals={[
            { label: "of the rows", value: segment.row_share, tone: "neutral" },
            { label: "of the new errors", value: segment.share, tone: "bad" },
          ]}
          format={formatPercent}
          bars
        />
      )}
      {(onset || earlier_season) && (
        <Facts facts={{ Began: describeMoment(onset), "Looked the same": describeMoment(earlier_season) }} />
      )}
    </>
  );
}
