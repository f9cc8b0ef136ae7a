/** The registry of widgets. The Rust side is `crates/sim/src/view/widget.rs`. */

import type { ComponentType } from "preact";
import type { Control, OfType } from "../protocol/scene";
import { Console } from "./Console";
import { Button, Knob, Switch } from "./inputs";
import { Meter, Table } from "./readings";

export interface Props<Type> {
  label: string;
  control: OfType<Control, Type>;
}

const WIDGETS: { [Type in Control["type"]]: ComponentType<Props<Type>> } = {
  button: Button,
  switch: Switch,
  knob: Knob,
  meter: Meter,
  table: Table,
  console: Console,
};

export function Widget(props: Props<Control["type"]>) {
  const Kind = WIDGETS[props.control.type] as ComponentType<typeof props>;
  return <Kind {...props} />;
}
