// What a part's script sees. The places of readings and the verbs of orders are those of elements.rs.
(() => {
  "use strict";
  const [SET, WAKE_IN, WARN, ADD_CURRENT] = [0, 1, 2, 3];
  let phase = "declaring";

  const refuse = (message) => {
    if (phase === "declaring") __misuse(message);
    throw new Error(message);
  };
  const number = (value, what, least = -Infinity) => {
    if (!Number.isFinite(value)) refuse(`${what} is ${String(value)}, not a finite number`);
    if (value < least) refuse(`${what} is ${value}, but cannot be below ${least}`);
    return value;
  };
  const known = (names, noun) => (name) => {
    const key = String(name).toLowerCase();
    if (!names.includes(key)) refuse(`this part has no ${noun} \`${name}\`: it has ${names.join(", ")}`);
    return key;
  };
  const net = known([...__setting.nets, "0"], "pin or net");
  const pinName = known(__setting.pins, "pin");
  const pair = (a, b = "0") => [net(a), net(b)];
  const only = (options, keys) => {
    for (const key in options) {
      if (!keys.includes(key)) refuse(`unknown option \`${key}\`: choose from ${keys.join(", ")}`);
    }
    return options;
  };
  const vector = (value, what) => [0, 1, 2].map((axis) => number(value?.[axis], what));

  // Reading or setting a name that is not there is a slip, and would otherwise pass in silence.
  const strict = (target, what) => {
    const missing = (name) => refuse(`${what} has no \`${name}\`: it has ${Object.keys(target).join(", ")}`);
    const trap = new Proxy({}, {
      get: (_, name) => (typeof name === "symbol" || name === "toJSON" || name in {} ? {}[name] : missing(name)),
      set: (_, name) => missing(String(name)),
    });
    return Object.setPrototypeOf(target, trap);
  };

  const order = (...words) => {
    if (phase === "trial") refuse("a function given to circuit.nonlinear sees trial values, so it may change nothing");
    __order(...words);
  };
  const push = (...words) => {
    if (phase !== "pushing") refuse("loads can be applied only in body.beforeStep");
    __order(...words);
  };
  const declare = (declaration, readings, members = () => ({})) => {
    if (phase !== "declaring") refuse(`declare each ${declaration.kind} at the top level of the script`);
    const index = __declare(JSON.stringify(declaration));
    const element = members(index);
    readings.forEach((name, place) => {
      const set = () => refuse(`\`${name}\` can only be read`);
      if (name) Object.defineProperty(element, name, { enumerable: true, get: () => __read(index, place), set });
    });
    return strict(element, `a ${declaration.kind}`);
  };

  const listeners = [];
  const laws = [];
  const FLOW = ["voltage", "current", "meanCurrent", "meanSquareCurrent"];
  const listen = (index) => ({
    get isHigh() { return __read(index, 2) === 1; },
    onEdge(listener) { listeners[index] = listener; },
  });
  const levels = (low, high) => ({ low: number(low, "`low`"), high: number(high, "`high`", low) });

  const circuit = {
    beforeStep: null,
    afterStep: null,
    onWake: null,
    get time() { return __time(); },
    wakeIn: (seconds) => order(0, WAKE_IN, number(seconds, "the delay", 0)),
    port: (a, b, c = a, d = c === a ? b : "0") =>
      declare({ kind: "port", through: pair(a, b), control: pair(c, d) }, FLOW, (index) => ({
        set: (siemens, amperes = 0) =>
          order(index, SET, number(siemens, "the conductance"), number(amperes, "the current")),
      })),
    winding(a, b, options = {}) {
      let { resistance, inductance = 0 } = only(options, ["resistance", "inductance"]);
      let emf = 0;
      const figures = () => [number(resistance, "the resistance", 1e-9), number(inductance, "the inductance", 0)];
      const [ohms, henries] = figures();
      return declare({ kind: "winding", nets: pair(a, b), ohms, henries }, [...FLOW, "response"], (index) => ({
        set(changes) {
          only(changes, ["emf", "resistance", "inductance"]);
          ({ emf = emf, resistance = resistance, inductance = inductance } = changes);
          order(index, SET, ...figures(), number(emf, "the EMF"));
        },
        addCurrent: (amperes) => order(index, ADD_CURRENT, number(amperes, "the current")),
      }));
    },
    voltmeter: (a, b) => declare({ kind: "voltmeter", nets: pair(a, b) }, ["voltage", "", "mean", "meanSquare"]),
    threshold: (a, b, low, high = low) =>
      declare({ kind: "threshold", nets: pair(a, b), ...levels(low, high) }, ["voltage"], listen),
    nonlinear(a, b, law, inputs = [[a, b]]) {
      if (typeof law !== "function") refuse("circuit.nonlinear needs a function from volts to amperes");
      const declaration = { kind: "law", through: pair(a, b), inputs: inputs.map((nets) => pair(...nets)) };
      return declare(declaration, ["", "current"], (index) => ((laws[index] = law), {}));
    },
    pin(name, options = {}) {
      const { low = 1.5, high = 2.5, ground } = only(options, ["low", "high", "ground"]);
      const declaration = { kind: "pin", name: pinName(name), ground: ground && pinName(ground), ...levels(low, high) };
      return declare(declaration, ["voltage", "current"], (index) =>
        Object.assign(listen(index), {
          drive: (volts, ohms = 25) =>
            order(index, SET, 1 / number(ohms, "the resistance", 1e-6), number(volts, "the voltage")),
          release: () => order(index, SET, 0, 0),
        }));
    },
  };

  const body = {
    beforeStep: null,
    afterStep: null,
    joint: (name) =>
      declare({ kind: "joint", name: String(name) }, ["position", "speed"], (index) => ({
        apply(load) {
          const { effort = 0, damping = 0, inertia = 0, friction = 0 } =
            only(load, ["effort", "damping", "inertia", "friction"]);
          push(index, SET, number(effort, "the effort"), number(damping, "the damping", 0),
            number(inertia, "the inertia", 0), number(friction, "the friction", 0));
        },
      })),
    find: (name) =>
      declare({ kind: "body", name: name === undefined ? null : String(name) }, [], (index) => {
        const read = (first, count) => Array.from({ length: count }, (_, place) => __read(index, first + place));
        return {
          get position() { return read(0, 3); },
          get velocity() { return read(3, 3); },
          get spin() { return read(6, 3); },
          get rotation() { return read(9, 4); },
          apply(load) {
            const { force = [0, 0, 0], torque = [0, 0, 0] } = only(load, ["force", "torque"]);
            push(index, SET, ...vector(force, "the force"), ...vector(torque, "the torque"));
          },
        };
      }),
    lamp: (angle = 0.7) =>
      declare({ kind: "lamp", angle: number(angle, "the angle", 1e-3) }, [], (index) => ({
        shine: (candela) => order(index, SET, number(candela, "the intensity", 0)),
      })),
    beam: (length, field) =>
      declare({ kind: "beam", length: number(length, "the length", 0), field: field && String(field) },
        ["distance", "surface"]),
    field: (name, otherwise = 0) =>
      declare({ kind: "field", name: String(name), otherwise: number(otherwise, "the default") }, ["value"]),
    light: () => declare({ kind: "light" }, ["lux"]),
    needsStep: (seconds) => void declare({ kind: "step", seconds: Math.min(number(seconds, "the step", 1e-6), 1) }, []),
  };

  const signals = {};
  __setting.signals.forEach((name, index) =>
    Object.defineProperty(signals, name, {
      enumerable: true,
      get: () => __signal(index),
      set(value) {
        if (phase === "trial") order();
        __setSignal(index, number(typeof value === "boolean" ? +value : value, `the signal \`${name}\``));
      },
    }));

  Object.assign(globalThis, {
    id: __setting.id,
    properties: strict(__setting.properties, "`properties`"),
    signals: strict(signals, "`signals`"),
    circuit: strict(circuit, "`circuit`"),
    body: strict(body, "`body`"),
    warn: (message) => order(0, WARN, String(message).slice(0, 500)),
    __edge: (index, level) => listeners[index]?.(level === 1),
    __law: (index, ...volts) => +laws[index](...volts),
    __hook: (hook, during = "running") => hook && ((...values) => ((phase = during), hook(...values))),
  });
})();
