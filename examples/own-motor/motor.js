const { resistance, inductance, ke } = properties;

// The circuit half: a winding, with the back-EMF behind it.
const winding = circuit.winding("red", "black", { resistance, inductance });

circuit.beforeStep = () => winding.set({ emf: ke * signals.speed });
circuit.afterStep = () => (signals.current = winding.meanCurrent);

// The body half: the current turns the shaft, and the shaft's speed goes back.
const shaft = body.joint("shaft");

body.beforeStep = () => {
  // Speeding up within the step would have cut the current. As damping, that is stable for any rotor.
  const damping = ke * ke * winding.response;
  shaft.apply({ effort: ke * signals.current + damping * shaft.speed, damping });
};
body.afterStep = () => (signals.speed = shaft.speed);
