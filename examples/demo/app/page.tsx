import type { ReactNode } from "react";
import { Demo, type Recordings } from "@/components/demo/Demo";
import harmlessDrift from "@/recordings/harmless-drift.json";
import pipelineFault from "@/recordings/pipeline-fault.json";
import retrain from "@/recordings/retrain.json";

const recordings = { retrain, "harmless-drift": harmlessDrift, "pipeline-fault": pipelineFault };

export default function DemoPage(): ReactNode {
  return <Demo recordings={recordings as Recordings} />;
}
