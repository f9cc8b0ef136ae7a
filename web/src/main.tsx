import "uplot/dist/uPlot.min.css";
import "./style/base.css";
import "./style/layout.css";
import "./style/stage.css";
import "./style/panels.css";
import "./style/widgets.css";

import { render } from "preact";
import { Live } from "./source/live";
import { openReplay } from "./source/replay";
import { setSource } from "./source/source";
import { App } from "./ui/App";

const replay = document.getElementById("replay")?.textContent;
setSource(replay ? await openReplay(replay) : new Live());
render(<App />, document.getElementById("app")!);
