/** Points, lines or a surface whose vertices come with each frame. */

import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  Points,
  PointsMaterial,
} from "three";
import type { OfType, Piece, Shape } from "../../protocol/scene";
import { isGizmo, plainMaterial } from "../materials";
import type { Custom } from ".";

export function live(shape: OfType<Shape, "live">, { look }: Piece): Custom {
  const geometry = new BufferGeometry().setIndex(shape.indices.length > 0 ? shape.indices : null);
  const flat = { depthTest: look !== "marker", transparent: isGizmo(look) };
  const object = {
    points: () => new Points(geometry, dots(flat)),
    lines: () => new LineSegments(geometry, new LineBasicMaterial(flat)),
    triangles: () => new Mesh(geometry, Object.assign(plainMaterial(look), { side: DoubleSide })),
  }[shape.primitive]();
  return {
    object,
    update(frame) {
      // Frees the buffers of the last frame, whose sizes may have been others.
      geometry.dispose();
      geometry.setAttribute("position", new BufferAttribute(frame.array(shape.vertices), 3));
      if (shape.live_indices !== null) {
        geometry.setIndex(new BufferAttribute(Uint32Array.from(frame.array(shape.live_indices)), 1));
      }
      if (shape.primitive === "triangles") geometry.deleteAttribute("normal").computeVertexNormals();
      geometry.boundingSphere = geometry.boundingBox = null;
    },
  };
}

function dots(flat: object): PointsMaterial {
  const material = new PointsMaterial({ ...flat, size: 8, sizeAttenuation: false });
  material.onBeforeCompile = (shader) => {
    const round = "$& if (distance(gl_PointCoord, vec2(0.5)) > 0.5) discard;";
    shader.fragmentShader = shader.fragmentShader.replace("void main() {", round);
  };
  return material;
}
