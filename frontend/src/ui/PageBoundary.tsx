import { Button } from "@mantine/core";
import { TriangleAlert } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { Empty, Loading } from "./states";

/** Waits for a page's code, and keeps a crash in it from blanking the whole window. */
export class PageBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  render() {
    const { error } = this.state;
    if (!error) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return (
      <Empty icon={TriangleAlert} title="This page could not be shown" hint={error.message}>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Empty>
    );
  }
}
