/** Everything in the scene, by name. */

import { useSignal } from "@preact/signals";
import { culprits, scene, selectedThing, selection } from "../state";
import { Rows } from "../ui/Rows";

export function Things() {
  const filter = useSignal("");
  const things = scene.value!.things.filter(({ id, kind }) =>
    `${id} ${kind}`.toLowerCase().includes(filter.value),
  );
  return (
    <>
      <div class="search">
        <input
          type="search"
          placeholder="Search things"
          onInput={({ currentTarget }) => (filter.value = currentTarget.value.toLowerCase())}
        />
      </div>
      <Rows count={things.length} height={25}>
        {(first, end) =>
          things.slice(first, end).map((thing) => (
            <button
              class={`row thing ${culprits.value.has(thing) ? "culprit" : ""}`}
              aria-pressed={thing === selectedThing.value}
              onClick={() => (selection.value = thing.id)}
            >
              <i style={{ backgroundColor: thing.pieces[0]?.color }} />
              <span class="name">{thing.id}</span>
              <small>{thing.kind}</small>
            </button>
          ))
        }
      </Rows>
    </>
  );
}
