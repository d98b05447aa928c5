import type { Metadata } from "next";
import RootLayout from "@/app/layout";
import icon from "@/public/icon.svg";

export const metadata: Metadata = {
  icons: icon.src,
  title: "Driftpen: watch an investigation",
  description:
    "Recordings of a watchman for production models, which pages a person only when there is something to decide.",
};

export default RootLayout;
