import { type RefObject, useEffect, useRef } from "react";
import { CALM, type Playhead } from "./use-playhead";

/** Scrolls the page with the pen. The ref goes on the sheet. */
export function usePenInSight({ position, steered }: Playhead): RefObject<HTMLDivElement | null> {
  const sheet = useRef<HTMLDivElement>(null);
  const current = Math.floor(position);
  const before = useRef({ current, steered });

  useEffect(() => {
    const line = sheet.current?.querySelectorAll("li")[current];
    if (steered !== before.current.steered) line?.scrollIntoView({ block: "nearest" });
    else if (current > before.current.current && sheet.current && line && isWatched(sheet.current, line)) {
      line.scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
    before.current = { current, steered };
  }, [current, steered]);

  return sheet;
}

/** The page must not move under someone who is still reading what is above the sheet, or has scrolled away. */
function isWatched(sheet: Element, line: Element): boolean {
  const { top } = line.getBoundingClientRect();
  const fillsView = sheet.getBoundingClientRect().top < innerHeight / 2;
  return fillsView && top > 0 && top < innerHeight && !matchMedia(CALM).matches;
}
