// console.log, with values laid out on one line in Espruino's style.
(function (write) {
  function show(value, parents) {
    if (typeof value == "string") return parents.length ? JSON.stringify(value) : value;
    if (typeof value != "object" || value === null) return String(value);
    if (parents.includes(value) || parents.length > 16) return " ... ";
    const inner = (item) => show(item, [...parents, value]);
    if (Array.isArray(value)) return value.length ? `[ ${Array.from(value, inner).join(", ")} ]` : "[  ]";
    if (ArrayBuffer.isView(value) && value.join) return `new ${value.constructor.name}([${value.join(", ")}])`;
    if (value.toString && value.toString !== Object.prototype.toString) return value.toString();
    const members = Object.keys(value).map((key) => `${JSON.stringify(key)}: ${inner(value[key])}`);
    return `{ ${members.join(", ")} }`;
  }

  const log = (...values) => void write(values.map((value) => show(value, [])).join(" ").toWellFormed() + "\n");
  globalThis.console = { log, debug: log, info: log, warn: log, error: log };
})(__write);
