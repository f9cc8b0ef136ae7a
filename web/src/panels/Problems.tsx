/** Errors, faults, failed tests and warnings. */

import type { Problem } from "../protocol/run";
import { source } from "../source/source";
import { problems, spotlight } from "../state";
import { reveal } from "../ui/Dock";

/** To the moment and the line of a problem. */
export function goTo({ time, file, line }: Problem) {
  if (time !== null) source.seek(time);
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
