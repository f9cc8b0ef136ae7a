/** The widgets that the scene puts on one panel. */

import { scene } from "../state";
import { Widget } from "../widgets";

export function Widgets({ title }: { title: string }) {
  const widgets = scene.value!.widgets.filter(({ panel }) => panel === title);
  return (
    <div class="widgets">
      {widgets.map(({ label, control }, at) => (
        <div class={`widget ${control.type}`} key={at}>
          {label && <h3>{label}</h3>}
          <Widget label={label} control={control} />
        </div>
      ))}
    </div>
  );
}
