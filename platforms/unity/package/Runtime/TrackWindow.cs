using System;
using System.Runtime.InteropServices;
using static Trodden.Native;

namespace Trodden
{
    /// <summary>
    /// Says what to upload, so that a square texture has a terrain's tracks around an eye. In Unity, TrackTexture does
    /// the rest. It is for one thread at a time.
    /// </summary>
    public sealed class TrackWindow : IDisposable
    {
        /// <summary>Texels along the side of a tile.</summary>
        public const int TileSide = 32;

        readonly Handle handle;
        readonly int side;

        /// <summary>Where in the texture each tile of the last update goes.</summary>
        public Place[] Places { get; }
        /// <summary>Those tiles, as one picture that is a tile wide. Its format is linear RGBA8.</summary>
        public Texel[] Texels { get; }
        /// <summary>The four numbers of _TroddenMapping in Trodden.hlsl.</summary>
        public float[] Mapping { get; } = new float[4];
        /// <summary>Those of _TroddenArea.</summary>
        public float[] Area { get; } = new float[4];

        /// <summary>For a texture that is all 0 so far.</summary>
        /// <param name="side">Its texels: a power of two from 128 to 8,192.</param>
        /// <param name="tilesPerUpdate">The most tiles that an update gives: 1 to 512. The nearest come first.</param>
        public TrackWindow(int side, int tilesPerUpdate)
        {
            if (tilesPerUpdate < 1 || tilesPerUpdate > 512) throw new ArgumentOutOfRangeException(nameof(tilesPerUpdate));
            trodden_window_new((uint)side, out IntPtr window).Check();
            handle = new Handle(window, trodden_window_free);
            this.side = side;
            Places = new Place[tilesPerUpdate];
            Texels = new Texel[tilesPerUpdate * TileSide * TileSide];
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>Once a frame: moves to the eye, and returns how many tiles there are to upload.</summary>
        public int Update(Ground ground, Vec3 eye)
        {
            var update = new Update { structSize = Size<Update>.Bytes };
            trodden_window_update(handle, ground.handle, ref eye, Places, Count(Places), Texels, Count(Texels), ref update).Check();
            // Rows follow the library's z.
            Set(Mapping, update.scale, -update.scale, update.offsetX, update.offsetZ);
            Set(Area, eye.X, eye.Z, update.reach, side);
            return update.tileCount;
        }

        static void Set(float[] four, double x, double y, double z, double w)
        {
            four[0] = (float)x;
            four[1] = (float)y;
            four[2] = (float)z;
            four[3] = (float)w;
        }
    }

    /// <summary>Where in the texture a tile starts.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Place
    {
        /// <summary>The column.</summary>
        public int X;
        /// <summary>The row.</summary>
        public int Y;
    }

    /// <summary>One cell of tracks.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Texel
    {
        /// <summary>How far tracks have raised the surface, in 1 / 16384 metres: negative in a print.</summary>
        public short Offset;
        /// <summary>How packed the soil is, from 0 to 255.</summary>
        public byte Packing;
        /// <summary>How trodden it looks, from 0 to 255.</summary>
        public byte Trail;
    }

    [StructLayout(LayoutKind.Sequential)]
    struct Update
    {
        public uint structSize;
        public int tileCount;
        public double scale, offsetX, offsetZ, reach;
    }
}
