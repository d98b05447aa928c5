import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { ReactNode } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { Wordmark } from "@/components/ui/Wordmark";
import { PACKAGE_ROOT } from "@/lib/platform/package-root";

/** One HTML file that needs no script and no network: the build puts the fonts inside its stylesheet. */
export function renderReportPage(title: string, element: ReactNode): string {
  const page = (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <style>{readFileSync(join(PACKAGE_ROOT, "dist/report.css"), "utf8")}</style>
      </head>
      <body>
        <header className="masthead">
          <div className="page">
            <Wordmark />
          </div>
        </header>
        <main className="page stack">{element}</main>
      </body>
    </html>
  );
  return `<!doctype html>${renderToStaticMarkup(page)}`;
}
