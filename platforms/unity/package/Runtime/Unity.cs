// All that touches UnityEngine. The rest of the package works in any C# program.
#if UNITY_5_3_OR_NEWER
using System;
using UnityEngine;

namespace Trodden
{
    partial struct Vec3
    {
        /// <summary>The same vector.</summary>
        public static implicit operator Vec3(Vector3 v) => new Vec3(v.x, v.y, v.z);
        /// <summary>The same vector.</summary>
        public static implicit operator Vector3(Vec3 v) => new Vector3((float)v.X, (float)v.Y, (float)v.Z);
    }

    partial struct Axial
    {
        /// <summary>The same vector.</summary>
        public static implicit operator Axial(Vector3 v) => new Axial(v.x, v.y, v.z);
        /// <summary>The same vector.</summary>
        public static implicit operator Vector3(Axial v) => new Vector3((float)v.X, (float)v.Y, (float)v.Z);
    }

    partial struct Quat
    {
        /// <summary>The same rotation.</summary>
        public static implicit operator Quat(Quaternion q) => new Quat(q.x, q.y, q.z, q.w);
    }

    partial class Ground
    {
        /// <summary>
        /// Ground whose surface is that of a Unity terrain, to tick in FixedUpdate. Give it one layer for all of it,
        /// or one for each of the terrain's own.
        /// </summary>
        public static Ground FromTerrain(Terrain terrain, params Layer[] layers)
        {
            TerrainData data = terrain.terrainData;
            Vector3 size = data.size, corner = terrain.GetPosition();
            var settings = new TerrainSettings(size.x, size.z)
            {
                TickRate = (int)Math.Round(1 / Time.fixedDeltaTime),
                HeightsIncludeSoil = true,
            };
            float[,] heights = data.GetHeights(0, 0, data.heightmapResolution, data.heightmapResolution);
            float[,,] paint = layers.Length > 1 ? data.GetAlphamaps(0, 0, data.alphamapWidth, data.alphamapHeight) : null;
            var ground = new Ground(settings, layers, heights, size.y, paint);
            ground.Move(new Vec3(corner.x + size.x / 2.0, corner.y, corner.z + size.z / 2.0));
            return ground;
        }
    }

    /// <summary>Keeps a terrain's tracks around the camera in the global texture that Trodden.hlsl samples.</summary>
    public sealed class TrackTexture : IDisposable
    {
        const int Tile = TrackWindow.TileSide;
        readonly TrackWindow window;
        readonly Texture2D tracks, tiles;

        /// <summary>With cells of 2 cm, a side of 2,048 reaches 20 m from the eye and takes 16 MiB.</summary>
        public TrackTexture(int side = 2048, int tilesPerFrame = 64)
        {
            window = new TrackWindow(side, tilesPerFrame);
            tiles = new Texture2D(Tile, Tile * tilesPerFrame, TextureFormat.RGBA32, mipChain: false, linear: true);
            tracks = new Texture2D(side, side, TextureFormat.RGBA32, mipChain: false, linear: true);
            tracks.SetPixelData(new Texel[side * side], 0);
            // Without a copy on the CPU, CopyTexture has only the GPU's to change.
            tracks.Apply(updateMipmaps: false, makeNoLongerReadable: true);
        }

        /// <summary>Uploads the tiles that have changed or come into range. Call it in LateUpdate.</summary>
        public void Update(Ground ground, Vec3 eye)
        {
            int count = window.Update(ground, eye);
            if (count > 0)
            {
                tiles.SetPixelData(window.Texels, 0);
                tiles.Apply(updateMipmaps: false, makeNoLongerReadable: false);
            }
            for (int i = 0; i < count; i++)
                Graphics.CopyTexture(tiles, 0, 0, 0, i * Tile, Tile, Tile, tracks, 0, 0, window.Places[i].X, window.Places[i].Y);
            Shader.SetGlobalTexture("_TroddenTracks", tracks);
            Shader.SetGlobalVector("_TroddenMapping", Vector(window.Mapping));
            Shader.SetGlobalVector("_TroddenArea", Vector(window.Area));
        }

        static Vector4 Vector(float[] four) => new Vector4(four[0], four[1], four[2], four[3]);

        /// <summary>Frees the textures. Shaders then see no tracks.</summary>
        public void Dispose()
        {
            Shader.SetGlobalVector("_TroddenArea", default(Vector4));
            UnityEngine.Object.Destroy(tracks);
            UnityEngine.Object.Destroy(tiles);
            window.Dispose();
        }
    }
}
#endif
