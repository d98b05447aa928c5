import { Component, type ReactNode, Suspense } from "react";

/** A stored result outlives the code that drew it. One that no longer fits its chart must not take the approval down. */
export class Fallback extends Component<{ to: ReactNode; children: ReactNode }, { failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    // On the server, only Suspense contains an error.
    return this.state.failed ? this.props.to : <Suspense>{this.props.children}</Suspense>;
  }
}
