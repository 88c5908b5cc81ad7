using System;
using System.Collections.Generic;
using System.Text;
using Trodden;
using UnityEngine;
using static Test;

/// <summary>All is seen as Unity has it: x is to the right of one who looks along z.</summary>
static class AxesTests
{
    public static void ALeftBootHasItsArchOnItsRight()
    {
        var settings = new TerrainSettings(20, 20) { CellSize = 0.005 };
        using (var ground = new Ground(settings, new[] { new Layer(Soil.PackedSnow, 0.3f) }))
        {
            ground.Press(new Contact(Shape.LeftBoot, new Vec3(1, 0, 2)) { Depth = 0.05f });
            ground.Press(new Contact(Shape.RightBoot, new Vec3(3, 0, 2)) { Depth = 0.05f, Forward = new Vec3(1, 0, 0) });
            ground.Tick();
            // The arch is cut into the inner side, 3 cm behind the middle.
            Check(ground.At(0.954, 1.97).Offset < -0.02 && ground.At(1.046, 1.97).Offset > -0.01, "it is a left boot");
            Check(ground.At(2.97, 1.954).Offset < -0.02 && ground.At(2.97, 2.046).Offset > -0.01, "it is a right boot");
        }
    }

    public static void AScenesHeadingIsATurnAboutY()
    {
        const string text = "terrain.size = 20\nlayer = [{ name = 'snow', soil = 'snow', depth = 0.3 }]\n"
            + "stamp = [{ shape = 'left_boot', at = [1, -2], heading = 30 }, { at = [99, 0] }]";
        var files = new Dictionary<string, byte[]> { ["scene.toml"] = Encoding.UTF8.GetBytes(text) };
        using (var scene = new GroundScene("scene.toml", files))
        using (Ground scripted = scene.CreateGrounds()[0], own = Level(Soil.Snow))
        {
            var moved = new Vec3(0, 0, 100);
            scripted.Move(moved);
            scene.Play(new[] { scripted }, moved);
            own.Press(new Contact(Shape.LeftBoot, new Vec3(1, 0, 2)) { Forward = new Vec3(1, 0, Math.Sqrt(3)) });
            scripted.Tick();
            own.Tick();
            Check(scripted.Hash() == own.Hash() && scripted.At(1, 102).Offset < -0.1, "the prints are the same");
            Check(scene.Warnings.Length == 1 && scene.Warnings[0].Contains("off the ground"), "it warns of the other stamp");
        }
    }

    public static void ATerrainKeepsItsPlaceAndItsPaint()
    {
        // y = 7 + (x - 100) / 20 + (z - 200) / 10. It is hard at its least z, and mud at its greatest.
        var data = new TerrainData
        {
            size = new Vector3(20, 4, 20),
            Heights = new[,] { { 0, 0.25f }, { 0.5f, 0.75f } },
            Alphamaps = new float[,,] { { { 1, 0 }, { 1, 0 } }, { { 0, 1 }, { 0, 1 } } },
        };
        var terrain = new Terrain { terrainData = data, Position = new Vector3(100, 7, 200) };
        using (Ground ground = Ground.FromTerrain(terrain, new Layer(Soil.Hard, 0), new Layer(Soil.Mud, 0.2f)))
        {
            Check(ground.At(105, 200).Soil == Soil.Hard && ground.At(105, 220).Soil == Soil.Mud, "mud lies at the greatest z");
            float[,] heights = ground.Heights(new Vec3(100, 0, 200), new Vec3(120, 0, 220), 3, 2);
            Near(heights[0, 2], 8, 1e-4, "hard ground");
            Near(heights[1, 1], 9.5, 1e-4, "the mud's surface");
            Check(ground.At(110, 210).Normal.Z < -0.05 && ground.Info.TickRate == 50, "it faces -z");
            Check(ground.Raycast(new Vector3(110, 8.5f, 190), new Vector3(0, 0, 1), out Probe hit), "a level ray hits");
            Near(((Vector3)hit.Position).z, 210, 1, "where it hits");
            Check(ground.Foothold(new Vec3(110, 9.4, 219), new Vec3(0, 0, 1), 80, out Foothold foothold), "there is a foothold");
            Check(foothold.Sinkage > 0.05 && foothold.Pace < 1, "mud slows a walker");
        }
    }

    public static void AWheelPullsTheWayThatItSpins()
    {
        using (Ground ground = Level(Soil.Sand))
        using (var traction = new Traction())
        {
            // Turned 30 degrees to the right, it goes at 2 m/s and its rim at 2.4.
            double sin = 0.5, cos = Math.Sqrt(0.75), y = 0.7;
            Hull tyre = Hull.Wheel(0.4f, 0.3f);
            tyre.Rotation = new Quaternion { y = (float)Math.Sin(Math.PI / 12), w = (float)Math.Cos(Math.PI / 12) };
            var wheel = new Body(375, new Vec3(2, 2, 2))
            {
                Velocity = new Vec3(2 * sin, 0, 2 * cos),
                AngularVelocity = new Axial(6 * cos, 0, -6 * sin),
            };
            var forces = default(Forces);
            for (int tick = 0; tick < 40; tick++)
            {
                tyre.Position = new Vec3(sin * tick / 30, y, cos * tick / 30);
                y -= traction.Sense(ground, tyre);
                forces = traction.Carry(wheel, 3680, 1f / 60);
                traction.Press(ground);
                ground.Tick();
            }
            Check(forces.Pull > 300 && Math.Abs(forces.Side) < 50, "it pulls straight ahead");
            Near(forces.Force.X * sin + forces.Force.Z * cos, forces.Pull, 1, "the force ahead");
            Near(forces.Moment.X * cos - forces.Moment.Z * sin, -forces.Torque, 1, "the moment about its axle");
            Check(ground.At(0.7 * sin, 0.7 * cos).Offset < -0.02, "it leaves a rut");
        }
    }

    public static void ABeltDrivesForwards()
    {
        using (Ground ground = Level(Soil.Sand))
        using (var traction = new Traction())
        {
            Hull belt = Hull.Box(0.4f, 0.4f, 1);
            belt.Position = new Vec3(0, 0.48, 0);
            belt.BeltSpeed = 1;
            traction.Sense(ground, belt);
            Forces forces = traction.Step(new Body(500, default(Vec3)), 0.02f);
            Check(forces.Force.Y > 0 && forces.Force.Z > 0, "the soil bears and pushes it");
            Hull ball = Hull.Capsule(0.2f, 0);
            ball.Position = new Vec3(0, 9, 0);
            Check(float.IsPositiveInfinity(traction.Sense(ground, ball)), "a ball in the air is off the ground");
        }
    }
}
