/** Shapes that never change. Where a scale can give the size, all sizes share one geometry. */

import {
  BoxGeometry,
  BufferAttribute,
  BufferGeometry,
  CapsuleGeometry,
  Color,
  ConeGeometry,
  CylinderGeometry,
  LatheGeometry,
  SphereGeometry,
  SRGBColorSpace,
  TorusGeometry,
  Vector2,
} from "three";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import type { OfType, Piece, Scene, Shape } from "../../protocol/scene";
import type { Rigid } from ".";

const AROUND = 40;
const CREASE = Math.PI / 6;

export const box = ({ half }: OfType<Shape, "box">): Rigid => ({
  key: "box",
  build: () => new BoxGeometry(2, 2, 2),
  scale: half,
});

export const sphere = ({ radius }: OfType<Shape, "sphere">): Rigid => ({
  key: "sphere",
  build: () => new SphereGeometry(1, 28, 18),
  scale: [radius, radius, radius],
  isRound: true,
});

export const cylinder = ({ radius, height }: OfType<Shape, "cylinder">): Rigid => ({
  key: "cylinder",
  build: () => new CylinderGeometry(1, 1, 1, AROUND),
  scale: [radius, height, radius],
  isRound: true,
});

export const cone = ({ radius, height }: OfType<Shape, "cone">): Rigid => ({
  key: "cone",
  build: () => new ConeGeometry(1, 1, AROUND).rotateX(Math.PI),
  scale: [radius, height, radius],
});

export function capsule({ radius, height }: OfType<Shape, "capsule">): Rigid {
  const length = Number((height / radius).toPrecision(3));
  const build = () => new CapsuleGeometry(1, length, 8, 24);
  return { key: `capsule ${length}`, build, scale: [radius, radius, radius], isRound: true };
}

export function ring({ radius, thickness }: OfType<Shape, "ring">): Rigid {
  const tube = Number((thickness / 2 / radius).toPrecision(2));
  const build = () => new TorusGeometry(1, tube, 8, AROUND).rotateX(Math.PI / 2);
  return { key: `ring ${tube}`, build, scale: [radius, radius, radius] };
}

export const lathe = ({ profile }: OfType<Shape, "lathe">): Rigid => ({
  key: `lathe ${profile.join()}`,
  build: () =>
    creased(
      new LatheGeometry(
        profile.map((point) => new Vector2(...point)),
        AROUND,
      ),
    ),
  isRound: true,
});

export function mesh({ mesh }: OfType<Shape, "mesh">, _: Piece, scene: Scene): Rigid {
  const build = () => {
    const { vertices, triangles, colors } = scene.meshes[mesh]!;
    const indexed = new BufferGeometry().setIndex(triangles.flat());
    const geometry = creased(indexed.setAttribute("position", triples(vertices.flat())));
    if (colors.length > 0) geometry.setAttribute("color", triples(colors.flatMap(atEachCorner)));
    geometry.userData.isImported = true;
    return geometry;
  };
  return { key: `mesh ${mesh}`, build };
}

const triples = (numbers: number[]) => new BufferAttribute(new Float32Array(numbers), 3);

function atEachCorner([red, green, blue]: [number, number, number]): number[] {
  const { r, g, b } = new Color().setRGB(red / 255, green / 255, blue / 255, SRGBColorSpace);
  return [r, g, b, r, g, b, r, g, b];
}

/** Smooth where faces meet gently. three.js joins vertices within 0.01, so the size is made to suit it. */
export function creased(geometry: BufferGeometry): BufferGeometry {
  geometry.computeBoundingSphere();
  const scale = 1000 / (geometry.boundingSphere?.radius || 1);
  return toCreasedNormals(geometry.scale(scale, scale, scale), CREASE).scale(1 / scale, 1 / scale, 1 / scale);
}
