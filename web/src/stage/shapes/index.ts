/** The registry of shapes. A rigid one gives a geometry, which is drawn as instances; any other draws itself. */

import type { BufferGeometry, LineSegments, Mesh, Points } from "three";
import type { Frame } from "../../protocol/frame";
import type { OfType, Piece, Scene, Shape, Vector } from "../../protocol/scene";
import { belt } from "./belt";
import { live } from "./live";
import * as rigid from "./rigid";

export interface Rigid {
  /** Pieces with the same key share a geometry. */
  key: string;
  build: () => BufferGeometry;
  scale?: Vector;
  /** It looks the same as it spins, so it needs a pattern. */
  isRound?: boolean;
}

export interface Custom {
  object: Mesh | LineSegments | Points;
  update: (frame: Frame) => void;
}

type Maker<Type> = (shape: OfType<Shape, Type>, piece: Piece, scene: Scene) => Rigid | Custom;

const SHAPES: { [Type in Shape["type"]]: Maker<Type> } = { ...rigid, belt, live };

export function makeShape(piece: Piece, scene: Scene): Rigid | Custom {
  return (SHAPES[piece.shape.type] as Maker<Shape["type"]>)(piece.shape, piece, scene);
}
