/** A material for each look. Each instance brings its colour, and an `effect`: glow, mark and spin pattern. */

import { DoubleSide, type Material, MeshBasicMaterial, MeshStandardMaterial } from "three";
import type { Look } from "../protocol/scene";

/** How a thing stands out. */
export const enum Mark {
  None,
  Selected,
  AtFault,
}

export const isGizmo = (look: Look) => look !== "solid" && look !== "glass";

export const RENDER_ORDER: Record<Look, number> = { solid: 0, ray: 1, glass: 2, zone: 3, marker: 4 };

export function plainMaterial(look: Look): MeshStandardMaterial | MeshBasicMaterial {
  const clear = { transparent: true, depthWrite: false };
  switch (look) {
    case "solid":
      return new MeshStandardMaterial({ roughness: 0.55, metalness: 0.05 });
    case "glass":
      return new MeshStandardMaterial({ ...clear, roughness: 0.2, opacity: 0.3, side: DoubleSide });
    case "zone":
      return new MeshBasicMaterial({ ...clear, opacity: 0.05, side: DoubleSide });
    case "ray":
      return new MeshBasicMaterial({ ...clear, opacity: 0.55 });
    case "marker":
      return new MeshBasicMaterial({ ...clear, opacity: 0.7, depthTest: false });
  }
}

const VARYINGS = "varying vec3 vEffect; varying vec3 vLocal; varying vec2 vFace;\n";

const BOX_EDGE = `
  vec2 pixels = min(vFace, 1.0 - vFace) / fwidth(vFace);
  float edge = 1.0 - smoothstep(0.6, 1.8, min(pixels.x, pixels.y));`;

const MARKED = `
  float glow = clamp(vEffect.x, 0.0, 1.0), marked = step(0.5, vEffect.y);
  vec3 mark = vEffect.y > 1.5 ? vec3(1.0, 0.05, 0.04) : vec3(0.1, 0.4, 1.0);`;

/** Edges catch the light as a chamfer would, and dark quarters show a round body's spin. */
const LIT = `
  float quarter = vLocal.x * vLocal.z;
  diffuseColor.rgb *= 1.0 - 0.3 * vEffect.z * smoothstep(-0.5, 0.5, quarter / (fwidth(quarter) + 1e-12));
  totalEmissiveRadiance += diffuseColor.rgb * glow * 2.0 + mark * marked * (0.1 + 1.5 * edge);
  diffuseColor.rgb = mix(diffuseColor.rgb * (1.0 + 0.4 * edge) + 0.03 * edge, mark, marked * (0.2 + 0.7 * edge));
  diffuseColor.a = mix(diffuseColor.a, 1.0, max(0.5 * edge, 0.7 * glow));`;

const UNLIT = `
  diffuseColor.rgb = mix(diffuseColor.rgb, mark, marked);
  float bright = max(glow, marked);
  diffuseColor.a = mix(min(1.0, diffuseColor.a * (1.0 + 1.5 * bright)), 0.4 + 0.6 * bright, edge);`;

export function instancedMaterial(look: Look, isBox: boolean): Material {
  const material = plainMaterial(look);
  const effects = (isBox ? BOX_EDGE : "float edge = 0.0;") + MARKED + (isGizmo(look) ? UNLIT : LIT);
  material.customProgramCacheKey = () => effects;
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = `attribute vec3 effect;\n${VARYINGS}${shader.vertexShader}`.replace(
      "#include <begin_vertex>",
      "$&\nvEffect = effect; vLocal = position; vFace = uv;",
    );
    shader.fragmentShader =
      VARYINGS + shader.fragmentShader.replace("#include <color_fragment>", `$&\n${effects}`);
  };
  return material;
}
