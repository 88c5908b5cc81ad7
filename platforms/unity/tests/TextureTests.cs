using System;
using System.Linq;
using System.Reflection;
using Trodden;
using UnityEngine;
using static Test;

/// <summary>Holds what Trodden.hlsl makes of the uploaded tiles to the ground's own answers.</summary>
static class TextureTests
{
    /// <summary>A slope of snow far from the origin.</summary>
    static Terrain Slope() => new Terrain
    {
        terrainData = new TerrainData { size = new Vector3(40, 8, 40), Heights = new[,] { { 0, 0.25f }, { 0.5f, 0.75f } } },
        Position = new Vector3(100, 7, -300),
    };

    static readonly Vector3 SlopesNormal = new Vector3(-0.05f, 1, -0.1f), Middle = new Vector3(120, 0, -280);

    static Vec3 Near(double x, double z) => new Vec3(Middle.x + x, 0, Middle.z + z);

    /// <summary>What the shader has in a square of 3.6 m, and the points at which it has that.</summary>
    static Vector4[] Sample(Vec3 middle, out Vector3[] points)
    {
        points = Enumerable.Range(0, 100 * 100)
            .Select(i => (Vector3)new Vec3(middle.X + (i % 100 - 50) * 0.036, 0, middle.Z + (i / 100 - 50) * 0.036)).ToArray();
        Vector4[] pairs = points.SelectMany(point => new[] { point, SlopesNormal }).Select(v => new Vector4(v.x, v.y, v.z, 0)).ToArray();
        Gpu.Sample(pairs);
        return pairs;
    }

    static int InPrints(Vec3 middle) => Sample(middle, out _).Where((pair, i) => i % 2 == 0 && pair.x < -0.02).Count();

    static void Compare(Ground ground, Vec3 middle, bool hasPrints = true)
    {
        Vector4[] pairs = Sample(middle, out Vector3[] points);
        for (int i = 0; i < points.Length; i++)
        {
            // A float at 300 m is good to 0.03 mm, and a print's wall is steep.
            Probe probe = ground.At(points[i].x, points[i].z);
            Vector4 tracks = pairs[2 * i], normal = pairs[2 * i + 1];
            Test.Near(tracks.x, probe.Offset, 0.0005, "the offset");
            Test.Near(Math.Min(tracks.y, 0.9), probe.Packing, 0.003, "the packing");
            Test.Near(tracks.z, probe.Trail, 0.003, "the trail");
            Test.Near(normal.x * probe.Normal.X + normal.y * probe.Normal.Y + normal.z * probe.Normal.Z, 1, 0.001, "the normal");
        }
        Check(InPrints(middle) > 20 == hasPrints, hasPrints ? "there are prints" : "there are none");
    }

    static int Frames(TrackTexture texture, Ground ground, Vec3 eye, int count)
    {
        int before = Graphics.Copies;
        for (int i = 0; i < count; i++) texture.Update(ground, eye);
        return Graphics.Copies - before;
    }

    static Ground Trampled()
    {
        var settings = new TerrainSettings(40, 40);
        var ground = new Ground(settings, new[] { new Layer(Soil.Snow, 0.25f) }, Slope().terrainData.Heights, 8);
        ground.Move(Middle);
        for (int step = -12; step < 12; step++)
        {
            ground.Step(new Contact(step % 2 == 0 ? Shape.LeftBoot : Shape.RightBoot, Near(0.2 * (step & 1), 0.7 * step)));
            ground.Tick();
        }
        ground.Press(new Contact(Shape.Wheel, Near(9, 1)) { Forward = new Vec3(9, 0, 1), Sweep = new Vec3(18, 0, 2), Mass = 300 });
        ground.Press(new Contact(Shape.Disc, Near(-1, 1)) { Action = ContactAction.Heap, Volume = 0.03f });
        ground.Tick();
        return ground;
    }

    public static void TheShaderHasWhatIsProbedWhereverTheEyeGoes()
    {
        using (Ground ground = Trampled())
        using (var texture = new TrackTexture(256, 8))
        {
            foreach (Vec3 eye in new[] { Near(0, 0), Near(0.31, -0.33), Near(1.5, 2.9), Near(7, 1), Near(-0.4, -6) })
            {
                Frames(texture, ground, eye, 8);
                Compare(ground, eye);
                Check(Frames(texture, ground, eye, 1) == 0, "nothing is uploaded while nothing changes");
            }
            Check(InPrints(Near(0, 0)) == 0, "there are no tracks outside the window");
        }
    }

    public static void TheTextureFollowsChangesWeatherAndLoads()
    {
        using (Ground ground = Trampled(), other = Trampled())
        using (var texture = new TrackTexture(256, 8))
        {
            byte[] save = ground.Save();
            Action[] changes =
            {
                () => ground.Press(new Contact(Shape.Hoof, Near(1, -1))),
                () => ground.Weather = new Weather { Snowfall = 0.6f },
                () => { },
                () => ground.Load(save),
                () => ground.Reset(),
            };
            foreach (Action change in changes)
            {
                change();
                ground.Tick();
                Frames(texture, ground, Middle, 8);
                Compare(ground, Middle, change != changes.Last());
            }
            Frames(texture, other, Middle, 8);
            Compare(other, Middle);
        }
    }

    public static void AClientSeesItsOwnPrintsAtOnce()
    {
        using (Ground client = Ground.FromTerrain(Slope(), new Layer(Soil.Snow, 0.25f)))
        using (var texture = new TrackTexture(256))
        {
            Frames(texture, client, Middle, 1);
            client.Press(new Contact(Shape.Disc, Middle));
            client.TakeInput();
            Frames(texture, client, Middle, 1);
            Check(InPrints(Middle) > 20 && client.At(Middle.x, Middle.z).Offset == 0, "it is drawn, and only drawn");
        }
    }

    public static void TheGuidesComponentLeavesAPrint()
    {
        var game = new SnowTracks { terrain = Slope(), eye = new Transform { position = Middle } };
        Action<string> send = name => typeof(SnowTracks).GetMethod(name, BindingFlags.Instance | BindingFlags.NonPublic).Invoke(game, null);
        send("OnEnable");
        game.Footstep(new Transform { position = Middle, forward = new Vector3(1, 0, 0) }, Shape.LeftBoot);
        send("FixedUpdate");
        send("LateUpdate");
        Check(InPrints(Middle) > 20, "the shader has the print");
        send("OnDisable");
        Check(InPrints(Middle) == 0, "it goes with the component");
    }
}
