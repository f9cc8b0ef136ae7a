<?xml version="1.0"?>
<robot name="scara">
  <material name="grey"><color rgba="0.36 0.4 0.45 1"/></material>
  <material name="white"><color rgba="0.9 0.91 0.93 1"/></material>
  <material name="orange"><color rgba="0.95 0.5 0.12 1"/></material>

  <link name="base">
    <visual><origin xyz="0 0 0.015"/><geometry><cylinder radius="0.13" length="0.03"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0 0.265"/><geometry><cylinder radius="0.085" length="0.47"/></geometry><material name="white"/></visual>
  </link>
  <link name="inner_arm">
    <inertial>
      <origin xyz="0.175 0 0.035"/><mass value="6"/>
      <inertia ixx="0.012" iyy="0.08" izz="0.087" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.035"/><geometry><cylinder radius="0.075" length="0.07"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0.175 0 0.035"/><geometry><box size="0.35 0.12 0.06"/></geometry><material name="orange"/></visual>
    <visual><origin xyz="0.35 0 0.035"/><geometry><cylinder radius="0.065" length="0.07"/></geometry><material name="orange"/></visual>
  </link>
  <link name="outer_arm">
    <inertial>
      <origin xyz="0.14 0 0.045"/><mass value="5"/>
      <inertia ixx="0.009" iyy="0.05" izz="0.052" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.045"/><geometry><cylinder radius="0.065" length="0.09"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.15 0 0.045"/><geometry><box size="0.3 0.1 0.08"/></geometry><material name="white"/></visual>
    <visual><origin xyz="0.3 0 0.045"/><geometry><cylinder radius="0.055" length="0.09"/></geometry><material name="white"/></visual>
  </link>
  <link name="quill">
    <inertial>
      <origin xyz="0 0 0"/><mass value="1.2"/>
      <inertia ixx="0.025" iyy="0.025" izz="0.0001" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0"/><geometry><cylinder radius="0.012" length="0.5"/></geometry><material name="grey"/></visual>
  </link>
  <link name="cup">
    <inertial>
      <origin xyz="0 0 0.01"/><mass value="0.15"/>
      <inertia ixx="5e-05" iyy="5e-05" izz="9e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual><origin xyz="0 0 0.01"/><geometry><cylinder radius="0.035" length="0.02"/></geometry><material name="orange"/></visual>
    <collision><origin xyz="0 0 0.01"/><geometry><cylinder radius="0.035" length="0.02"/></geometry></collision>
  </link>

  <joint name="shoulder" type="revolute">
    <parent link="base"/><child link="inner_arm"/><origin xyz="0 0 0.5"/><axis xyz="0 0 1"/>
    <limit lower="-2.3" upper="2.3" effort="200" velocity="9"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="inner_arm"/><child link="outer_arm"/><origin xyz="0.35 0 0.07"/><axis xyz="0 0 1"/>
    <limit lower="-2.5" upper="2.5" effort="90" velocity="10"/>
  </joint>
  <joint name="plunge" type="prismatic">
    <parent link="outer_arm"/><child link="quill"/><origin xyz="0.3 0 0.05"/><axis xyz="0 0 1"/>
    <limit lower="-0.16" upper="0.01" effort="200" velocity="1.2"/>
  </joint>
  <joint name="flange" type="fixed">
    <parent link="quill"/><child link="cup"/><origin xyz="0 0 -0.27"/>
  </joint>
</robot>
