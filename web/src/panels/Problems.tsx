/** Errors, faults, failed tests and warnings. */

import type { Problem } from "../protocol/run";
import { source } from "../source/source";
import { mode, problems, scene, spotlight } from "../state";
import { reveal } from "../ui/Dock";

/** A fault happens inside the tick that starts at its time. */
export function seekTo({ time, severity }: Problem) {
  if (time === null || (severity === "fault" && mode.peek() === "faulted")) return;
  source.seek(severity === "fault" ? time + scene.peek()!.tick : time);
}

/** To the moment and the line of a problem. */
export function goTo(problem: Problem) {
  const { file, line } = problem;
  seekTo(problem);
  if (file === null || line === null) return;
  spotlight.value = { file, line };
  reveal("right", "Code");
}

export function Problems() {
  if (problems.value.length === 0) return <p class="empty">Nothing has gone wrong.</p>;
  return (
    <div class="problems">
      {problems.value.map((problem) => (
        <pre class={problem.severity} onClick={() => goTo(problem)}>
          {problem.test !== null && <b>{problem.test}</b>}
          {problem.detail}
        </pre>
      ))}
    </div>
  );
}
