/** A conveyor's band, with stripes that travel. */

import {
  BufferGeometry,
  DataTexture,
  DoubleSide,
  Float32BufferAttribute,
  LinearFilter,
  LinearMipmapLinearFilter,
  Mesh,
  MeshStandardMaterial,
  RepeatWrapping,
  Vector3,
} from "three";
import type { OfType, Shape } from "../../protocol/scene";
import type { Custom } from ".";
import { creased } from "./rigid";

const UP = new Vector3(0, 1, 0);
/** Across and down, around the band and back to the start. */
const SECTION = [
  [-1, 0],
  [1, 0],
  [1, -1],
  [-1, -1],
  [-1, 0],
] as const;

export function belt({ path, width, thickness, travel }: OfType<Shape, "belt">): Custom {
  const pitch = width / 2;
  const points = path.map((point) => new Vector3(...point));
  const [positions, uvs, indices]: [number[], number[], number[]] = [[], [], []];
  let along = 0;
  points.forEach((point, at) => {
    const [before, after] = [points[at - 1] ?? point, points[at + 1] ?? point];
    const forward = after.clone().sub(before).normalize();
    const across = forward.clone().cross(UP).normalize();
    const up = across.clone().cross(forward);
    along += point.distanceTo(before);
    SECTION.forEach(([side, depth], corner) => {
      positions.push(
        ...point
          .clone()
          .addScaledVector(across, (side * width) / 2)
          .addScaledVector(up, depth * thickness),
      );
      uvs.push(along / pitch, 0);
      const [here, next] = [at * SECTION.length + corner, (at + 1) * SECTION.length + corner];
      if (after !== point && corner > 0) indices.push(here - 1, here, next, here - 1, next, next - 1);
    });
  });
  for (const end of [0, (points.length - 1) * SECTION.length])
    indices.push(end, end + 1, end + 2, end, end + 2, end + 3);
  const geometry = new BufferGeometry().setIndex(indices);
  geometry.setAttribute("position", new Float32BufferAttribute(positions, 3));
  geometry.setAttribute("uv", new Float32BufferAttribute(uvs, 2));
  const map = stripe();
  return {
    object: new Mesh(creased(geometry), new MeshStandardMaterial({ map, roughness: 0.85, side: DoubleSide })),
    update: (frame) => void (map.offset.x = -(frame.number(travel) / pitch) % 1),
  };
}

function stripe(): DataTexture {
  const shades = Array.from({ length: 32 }, (_, at) => (at < 4 ? 255 : 140));
  const texture = new DataTexture(
    new Uint8Array(shades.flatMap((shade) => [shade, shade, shade, 255])),
    shades.length,
    1,
  );
  texture.wrapS = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = texture.needsUpdate = true;
  return texture;
}
