/** Every piece with the same geometry and look, in one draw call. */

import {
  type BufferGeometry,
  type Color,
  DoubleSide,
  DynamicDrawUsage,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Intersection,
  type Material,
  type Matrix4,
} from "three";
import type { Look } from "../protocol/scene";
import type { Instance } from "./machine";
import { instancedMaterial, type Mark, RENDER_ORDER } from "./materials";

export class Batch extends Group {
  private mesh: InstancedMesh;
  private readonly material: Material;
  private readonly owners: Instance[] = [];

  constructor(
    readonly geometry: BufferGeometry,
    private readonly look: Look,
  ) {
    super();
    geometry.computeBoundingBox();
    this.material = instancedMaterial(look, geometry.type === "BoxGeometry");
    this.material.vertexColors = geometry.hasAttribute("color");
    // A user's mesh may be open, or wound either way.
    if (geometry.userData.isImported) this.material.side = DoubleSide;
    this.mesh = this.allocate(16);
  }

  begin() {
    this.owners.length = 0;
  }

  push(owner: Instance, matrix: Matrix4, color: Color, glow: number, mark: Mark, showsSpin: boolean) {
    const index = this.owners.push(owner) - 1;
    if (index === this.mesh.instanceMatrix.count) this.mesh = this.allocate(index * 2, this.mesh);
    this.mesh.setMatrixAt(index, matrix);
    this.mesh.setColorAt(index, color);
    this.geometry.getAttribute("effect").setXYZ(index, glow, mark, Number(showsSpin));
  }

  end() {
    const { mesh } = this;
    mesh.count = this.owners.length;
    mesh.visible = mesh.count > 0;
    mesh.boundingSphere = null;
    for (const attribute of [
      mesh.instanceMatrix,
      mesh.instanceColor!,
      this.geometry.getAttribute("effect"),
    ]) {
      attribute.needsUpdate = true;
    }
  }

  ownerOf(hit: Intersection): Instance | undefined {
    return this.owners[hit.instanceId ?? -1];
  }

  private allocate(capacity: number, old?: InstancedMesh): InstancedMesh {
    const grown = (size: number, from?: { array: ArrayLike<number> } | null) => {
      const numbers = new Float32Array(capacity * size);
      numbers.set(from?.array ?? []);
      return new InstancedBufferAttribute(numbers, size).setUsage(DynamicDrawUsage);
    };
    const mesh = new InstancedMesh(this.geometry, this.material, 0);
    mesh.instanceMatrix = grown(16, old?.instanceMatrix);
    mesh.instanceColor = grown(3, old?.instanceColor);
    // The renderer remembers how many instances a geometry has room for, until it is disposed.
    this.geometry.dispose();
    this.geometry.setAttribute("effect", grown(3, this.geometry.getAttribute("effect")));
    mesh.castShadow = mesh.receiveShadow = this.look === "solid";
    mesh.renderOrder = RENDER_ORDER[this.look];
    mesh.frustumCulled = false;
    old?.removeFromParent().dispose();
    this.add(mesh);
    return mesh;
  }
}
