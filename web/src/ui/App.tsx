import { useSignalEffect } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { isConnected, notice, scene, showsPanels } from "../state";
import { Banner } from "./Banner";
import { Dock } from "./Dock";
import { onKey } from "./keys";
import { StatusLine } from "./StatusLine";
import { Timeline } from "./Timeline";
import { TopBar } from "./TopBar";
import { Viewport } from "./Viewport";

const NOTICE_MS = 6000;

export function App() {
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  useSignalEffect(() => void (document.title = `${scene.value?.name ?? ""} · twinstep`));
  // The button that brings them back is in the 3D view.
  useSignalEffect(() => void (scene.value?.things.length === 0 && (showsPanels.value = true)));
  if (!scene.value)
    return <p class="waiting">{isConnected.value ? "Loading…" : "Waiting for twinstep serve…"}</p>;
  const hasThings = scene.value.things.length > 0;
  return (
    <>
      <TopBar />
      <Banner />
      <main class={hasThings ? "" : "flat"}>
        <Dock area="left" />
        {hasThings && <Viewport />}
        <Dock area="right" />
      </main>
      <Dock area="bottom" />
      <Timeline />
      <StatusLine />
      <Notice />
    </>
  );
}

function Notice() {
  useSignalEffect(() => {
    const timer = notice.value && setTimeout(() => (notice.value = undefined), NOTICE_MS);
    return () => clearTimeout(timer);
  });
  if (!notice.value) return null;
  return (
    <pre class="notice" role="alert" onClick={() => (notice.value = undefined)}>
      {notice.value.text}
    </pre>
  );
}
