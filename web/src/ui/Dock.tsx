/** One side of the window: the tabs of its panels, and an edge to drag. */

import { signal, useSignal } from "@preact/signals";
import { type Area, panels } from "../panels";
import { showsPanels } from "../state";

const chosen = signal<Partial<Record<Area, string>>>({});

/** Brings a panel to the front. */
export function reveal(area: Area, title: string) {
  showsPanels.value = true;
  chosen.value = { ...chosen.value, [area]: title };
}

export function Dock({ area }: { area: Area }) {
  const size = useSignal<number>();
  const own = panels.value.filter((panel) => panel.area === area);
  const shown = own.find(({ title }) => title === chosen.value[area]) ?? own[0];
  if (!shown || !showsPanels.value) return null;
  const resize = (event: PointerEvent) => {
    const edge = event.currentTarget as HTMLElement;
    if (!edge.hasPointerCapture(event.pointerId)) return;
    const { left, right, bottom } = edge.parentElement!.getBoundingClientRect();
    size.value = { left: event.clientX - left, right: right - event.clientX, bottom: bottom - event.clientY }[
      area
    ];
  };
  return (
    <section class={`dock ${area}`} style={size.value === undefined ? {} : { flex: `0 0 ${size.value}px` }}>
      <div
        class="edge"
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={resize}
      />
      <nav>
        <div role="tablist">
          {own.map(({ title, badge }) => (
            <button role="tab" aria-selected={title === shown.title} onClick={() => reveal(area, title)}>
              {title}
              {badge && <span class="badge">{badge}</span>}
            </button>
          ))}
        </div>
        {shown.Tools && <shown.Tools />}
      </nav>
      <shown.Body key={shown.title} title={shown.title} />
    </section>
  );
}
