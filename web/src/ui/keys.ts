/** The keyboard's shortcuts. */

import { source } from "../source/source";
import { isMoving, selection, showsGizmos } from "../state";

export const togglePlay = () => (isMoving.peek() ? source.pause() : source.run());

/** By `KeyboardEvent.key`. A component may add its own while it is shown. */
export const shortcuts = new Map<string, (event: KeyboardEvent) => unknown>([
  [" ", togglePlay],
  ["ArrowRight", ({ shiftKey }) => source.step(shiftKey ? 10 : 1)],
  ["ArrowLeft", ({ shiftKey }) => source.step(shiftKey ? -10 : -1)],
  ["Home", () => source.seek(0)],
  ["Escape", () => (selection.value = undefined)],
  ["g", () => (showsGizmos.value = !showsGizmos.value)],
]);

export function onKey(event: KeyboardEvent) {
  const [target, act] = [event.target as Element, shortcuts.get(event.key)];
  const isTyping = target.matches("input:not(.scrubber), select, textarea, [contenteditable]");
  const isPressing = event.key === " " && target.matches("button");
  if (!act || isTyping || isPressing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act(event);
}
