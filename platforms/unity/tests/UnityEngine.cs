// A stand-in for the little of UnityEngine that the package and its guide use. Its textures are arrays.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace UnityEngine
{
    public struct Vector3
    {
        public float x, y, z;
        public Vector3(float x, float y, float z) { this.x = x; this.y = y; this.z = z; }
    }

    public struct Vector4
    {
        public float x, y, z, w;
        public Vector4(float x, float y, float z, float w) { this.x = x; this.y = y; this.z = z; this.w = w; }
    }

    public struct Quaternion { public float x, y, z, w; }
    public class Object { public static void Destroy(Object obj) { } }
    public class MonoBehaviour : Object { }
    public class Transform { public Vector3 position, forward; }
    public static class Time { public static float fixedDeltaTime = 0.02f; }

    public class Terrain
    {
        public TerrainData terrainData;
        public Vector3 Position;
        public Vector3 GetPosition() => Position;
    }

    public class TerrainData
    {
        public Vector3 size;
        public float[,] Heights;
        public float[,,] Alphamaps;
        public int heightmapResolution => Heights.GetLength(0);
        public int alphamapWidth => Alphamaps.GetLength(1);
        public int alphamapHeight => Alphamaps.GetLength(0);
        public float[,] GetHeights(int xBase, int yBase, int width, int height) => Heights;
        public float[,,] GetAlphamaps(int x, int y, int width, int height) => Alphamaps;
    }

    public enum TextureFormat { RGBA32 }

    public class Texture2D : Object
    {
        public readonly int width;
        public readonly int[] OnGpu;
        readonly int[] onCpu;

        public Texture2D(int width, int height, TextureFormat textureFormat, bool mipChain, bool linear)
        {
            this.width = width;
            onCpu = new int[width * height];
            // A new texture is not black.
            OnGpu = Array.ConvertAll(onCpu, _ => unchecked((int)0xcdcdcdcd));
        }

        public void SetPixelData<T>(T[] data, int mipLevel) where T : struct
        {
            if (data.Length * Marshal.SizeOf<T>() != onCpu.Length * 4) throw new ArgumentException(nameof(data));
            GCHandle pinned = GCHandle.Alloc(data, GCHandleType.Pinned);
            Marshal.Copy(pinned.AddrOfPinnedObject(), onCpu, 0, onCpu.Length);
            pinned.Free();
        }

        public void Apply(bool updateMipmaps, bool makeNoLongerReadable) => onCpu.CopyTo(OnGpu, 0);
    }

    public static class Graphics
    {
        public static int Copies;

        public static void CopyTexture(Texture2D src, int srcElement, int srcMip, int srcX, int srcY, int srcWidth,
            int srcHeight, Texture2D dst, int dstElement, int dstMip, int dstX, int dstY)
        {
            Copies++;
            for (int row = 0; row < srcHeight; row++)
                Array.Copy(src.OnGpu, (srcY + row) * src.width + srcX, dst.OnGpu, (dstY + row) * dst.width + dstX, srcWidth);
        }
    }

    public static class Shader
    {
        public static readonly Dictionary<string, object> Globals = new Dictionary<string, object>();
        public static void SetGlobalTexture(string name, Texture2D value) => Globals[name] = value;
        public static void SetGlobalVector(string name, Vector4 value) => Globals[name] = value;
    }
}
