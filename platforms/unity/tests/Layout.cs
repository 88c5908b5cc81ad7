using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text.RegularExpressions;
using Trodden;

/// <summary>Describes the wrapper's structs, enums and functions in C, so that a compiler holds them to trodden.h.</summary>
static class Layout
{
    const BindingFlags Fields = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    static string Snake(string name) => Regex.Replace(name, "(?<=.)[A-Z]", "_$0").ToLowerInvariant();

    static string Name(Type type) =>
        type.Name.Replace("ContactAction", "Action").Replace("TerrainSettings", "Terrain").Replace("Axial", "Vec3");

    static string Assert(string condition) => $"static_assert({condition}, \"{condition}\");";

    /// <summary>Twice its size, and one more for a float. That decides how a value is stored and passed.</summary>
    static int Kind(Type type)
    {
        if (type == typeof(void)) return 0;
        if (!type.IsValueType) return 2 * IntPtr.Size;
        int size = Marshal.SizeOf(type.IsEnum ? Enum.GetUnderlyingType(type) : type);
        return 2 * size + (type == typeof(float) || type == typeof(double) ? 1 : 0);
    }

    public static IEnumerable<string> Assertions()
    {
        yield return @"#include <type_traits>
#include ""trodden.h""
template <class T> constexpr int kind = 2 * sizeof(T) + std::is_floating_point<T>::value;
template <> constexpr int kind<void> = 0;
template <int...> struct Kinds {};
template <class R, class... A> Kinds<kind<R>, kind<A>...> kinds(R (*)(A...));";
        yield return Assert($"TRODDEN_TILE_SIDE == {TrackWindow.TileSide}");
        Assembly package = typeof(Ground).Assembly;
        foreach (Type type in package.GetTypes().Where(type => type.IsValueType && !type.IsNested))
        {
            string name = "Trodden" + Name(type);
            yield return Assert($"kind<{name}> == {Kind(type)}");
            foreach (object value in type.IsEnum ? Enum.GetValues(type) : new object[0])
                yield return Assert($"{Snake(name + value).ToUpperInvariant()} == {Convert.ToInt32(value)}");
            foreach (FieldInfo field in type.IsEnum ? new FieldInfo[0] : type.GetFields(Fields))
            {
                yield return Assert($"offsetof({name}, {Snake(field.Name)}) == {Marshal.OffsetOf(type, field.Name)}");
                yield return Assert($"kind<decltype({name}::{Snake(field.Name)})> == {Kind(field.FieldType)}");
            }
        }
        foreach (MethodInfo function in package.GetType("Trodden.Native").GetMethods().Where(it => it.Name.StartsWith("trodden_")))
        {
            var types = new[] { function.ReturnType }.Concat(function.GetParameters().Select(it => it.ParameterType));
            yield return Assert($"std::is_same<decltype(kinds({function.Name})), Kinds<{string.Join(", ", types.Select(Kind))}>>::value");
        }
    }
}
