import type { ReactNode } from "react";
import { SignIn } from "@/components/sign-in/SignIn";

export const metadata = { title: "Sign in" };

export default function SignInPage(): ReactNode {
  return <SignIn />;
}
