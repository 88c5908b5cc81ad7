using System;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Trodden;
using static Test;

static class WrapperTests
{
    static Contact Disc(double x, double z) => new Contact(Shape.Disc, new Vec3(x, 0, z)) { Depth = 0.1f };

    public static void TheSceneReachesThePinnedHashes()
    {
        var files = Directory.GetFiles(Path.Combine(CheckFolder, "scene")).ToDictionary(Path.GetFileName, File.ReadAllBytes);
        using (var scene = new GroundScene("check.ground.toml", files))
        {
            Ground[] grounds = scene.CreateGrounds();
            for (int tick = 0; tick < 240; tick++)
            {
                scene.Play(grounds);
                foreach (Ground ground in grounds) ground.Tick();
            }
            var lines = grounds.Select(ground => $"{ground.Hash():x16} {ground.Fingerprint():x16}").ToList();
            lines.ForEach(Console.WriteLine);
            Check(lines.SequenceEqual(File.ReadAllLines(Path.Combine(CheckFolder, "hashes.txt"))), "they are the pinned ones");
            Check(grounds[0].Info.IsTerrain && !grounds[1].Info.IsTerrain && grounds[1].Info.Ticks == 240, "it has a mesh");
            Check(scene.Warnings.Length == 0, "there is no warning");

            grounds[1].Dispose();
            Throws<ObjectDisposedException>(() => scene.Play(grounds));
            grounds[0].Dispose();
            Throws<ObjectDisposedException>(() => grounds[0].Tick());
        }
    }

    public static void PeersAgree()
    {
        using (Ground server = Level(Soil.Snow), client = Level(Soil.Snow), other = Level(Soil.Mud))
        {
            server.Press(new[] { Disc(1, 1), Disc(2, 2), Disc(3, 3) }, 2);
            server.Weather = new Weather { Rain = 0.001f };
            server.Tick();
            client.Load(server.Save());
            client.Step(new Contact(Shape.Paw, new Vec3(-1, 0, 0)), new Vec3(-1, 0, -0.5));
            server.QueueInput(client.TakeInput());
            server.Tick(out byte[] tick);
            client.Apply(tick);
            Check(client.Hash() == server.Hash() && client.Weather.Rain == 0.001f, "the client has all");
            Check(client.At(2, 2).Offset < -0.09 && client.At(-1, 0).Offset < -0.05 && client.At(3, 3).Offset == 0, "it is pressed");

            Check(Throws<TroddenException>(() => other.Load(server.Save())).Status == Status.Mismatch, "mud is not snow");
            other.LoadAnyway(server.Save());
            Check(other.Hash() == server.Hash(), "it loads anyway");
            other.Reset();
            other.Tick();
            Check(other.At(2, 2).Offset == 0, "a reset clears it");
        }
    }

    public static void MistakesAreExceptions()
    {
        using (Ground ground = Level(Soil.Snow))
        {
            var heavy = Throws<TroddenException>(() => ground.Press(new Contact(Shape.Hoof, default(Vec3)) { Mass = -3 }));
            Check(heavy.Status == Status.Invalid && heavy.Message.StartsWith("mass is -3"), "the message names the mass");
            var missing = Throws<TroddenException>(() => new GroundScene("snø.toml"));
            Check(missing.Status == Status.File && missing.Message.StartsWith("snø.toml"), "the message names the file");
            Throws<TroddenException>(() => ground.Press(default(Contact)));
            Throws<TroddenException>(() => ground.Load(new byte[0]));
            Throws<ArgumentNullException>(() => ground.Load(null));
            Throws<ArgumentOutOfRangeException>(() => ground.Press(new Contact[1], 2));
            Check(Weather.Calm.SunHeading == 180 && !ground.Probe(new Vec3(11, 0, 0), out _), "it still answers");
        }
    }

    public static void ThreadsShareAGround()
    {
        using (Ground shared = Level(Soil.Snow))
        {
            Parallel.For(0, 64, i =>
            {
                double x = i % 8 - 4, z = i / 8 - 4;
                shared.Press(Disc(x, z));
                shared.Tick();
                Near(shared.At(x, z).Offset, -0.1, 0.002, "each print");
            });
            Check(shared.Info.Ticks == 64, "every tick has run");
        }
    }
}
