import { useLayoutEffect, useRef } from "preact/hooks";
import { source } from "../source/source";
import { frame } from "../state";
import type { Props } from ".";

/** A log that keeps to its end, unless the reader has scrolled back. Enter sends a line. */
export function Console({ label, control }: Props<"console">) {
  const [log, isAtEnd] = [useRef<HTMLPreElement>(null), useRef(true)];
  const text = frame.value.text(control.text);
  useLayoutEffect(() => {
    if (isAtEnd.current) log.current!.scrollTop = log.current!.scrollHeight;
  }, [text]);
  const { steering } = source;
  const { input } = control;
  return (
    <>
      <pre
        ref={log}
        onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) =>
          (isAtEnd.current = scrollTop + clientHeight >= scrollHeight - 4)
        }
      >
        {text}
      </pre>
      {steering && input !== null && (
        <input
          aria-label={`Send to ${label}`}
          placeholder="Type a line, and Enter sends it"
          onKeyDown={({ key, currentTarget }) => {
            if (key !== "Enter") return;
            steering.act(input, `${currentTarget.value}\n`);
            currentTarget.value = "";
          }}
        />
      )}
    </>
  );
}
