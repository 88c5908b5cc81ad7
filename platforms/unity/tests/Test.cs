using System;
using System.IO;
using System.Reflection;
using Trodden;

/// <summary>`tests.exe CHECK GLSL LAYOUT` runs every test, and writes the C file LAYOUT, which must compile.</summary>
static class Test
{
    public static string CheckFolder;

    static void Main(string[] arguments)
    {
        CheckFolder = arguments[0];
        Gpu.Start(File.ReadAllText(arguments[1]));
        File.WriteAllLines(arguments[2], Layout.Assertions());
        foreach (Type tests in new[] { typeof(WrapperTests), typeof(AxesTests), typeof(TextureTests) })
        {
            foreach (MethodInfo test in tests.GetMethods(BindingFlags.Public | BindingFlags.Static))
            {
                test.Invoke(null, null);
                Console.WriteLine($"{test.Name}: ok");
            }
        }
    }

    public static void Check(bool isTrue, string what)
    {
        if (!isTrue) throw new Exception($"expected that {what}");
    }

    public static void Near(double found, double expected, double within, string what) =>
        Check(Math.Abs(found - expected) <= within, $"{what} is {expected}, and it is {found}");

    public static T Throws<T>(Action call) where T : Exception
    {
        try { call(); }
        catch (T exception) { return exception; }
        throw new Exception($"expected {typeof(T).Name}");
    }

    /// <summary>20 x 20 metres, under 0.3 m of a soil.</summary>
    public static Ground Level(Soil soil) => new Ground(new TerrainSettings(20, 20), new[] { new Layer(soil, 0.3f) });

    public static Probe At(this Ground ground, double x, double z)
    {
        Check(ground.Probe(new Vec3(x, 0, z), out Probe probe), $"there is ground at {x}, {z}");
        return probe;
    }
}
