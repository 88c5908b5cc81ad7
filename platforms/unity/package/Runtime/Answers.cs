using System.Runtime.InteropServices;

namespace Trodden
{
    /// <summary>The surface at a point, tracks included. Lengths are in metres.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Probe
    {
        internal uint structSize, isFound;
        /// <summary>The point of the surface.</summary>
        public Vec3 Position;
        /// <summary>The unit normal there.</summary>
        public Vec3 Normal;
        /// <summary>The topmost soil.</summary>
        public Soil Soil;
        /// <summary>How deep that is, before any track.</summary>
        public float SoilDepth;
        /// <summary>How far tracks have raised the surface: negative in a print.</summary>
        public float Offset;
        /// <summary>How packed the soil is, from 0 to 1.</summary>
        public float Packing;
        /// <summary>How trodden it looks, from 0 to 1.</summary>
        public float Trail;
        /// <summary>How deep rainwater stands on it.</summary>
        public float Water;
        /// <summary>How wet it is, from 0 to 1.</summary>
        public float Wetness;
        uint reserved;
    }

    /// <summary>How the ground bears a character, for a controller that moves it by velocities of its own.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Foothold
    {
        internal uint structSize, isFound;
        /// <summary>Metres that its soles are above where they would rest, or below if negative.</summary>
        public float Gap;
        /// <summary>Metres below the undisturbed surface at which they rest.</summary>
        public float Sinkage;
        /// <summary>The share of its speed on hard ground that the same effort gives.</summary>
        public float Pace;
    }

    /// <summary>What a ground is, and how far it has got.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Info
    {
        internal uint structSize;
        /// <summary>How many ticks make a second.</summary>
        public int TickRate;
        /// <summary>How many it has run.</summary>
        public ulong Ticks;
        /// <summary>The side of a cell of its tracks, in metres.</summary>
        public double CellSize;
        /// <summary>Where its origin is, which is a terrain's middle.</summary>
        public Vec3 Position;
        /// <summary>Metres along its own x.</summary>
        public double Width;
        /// <summary>Metres along its own z.</summary>
        public double Length;
        uint isTerrain, isSettled;

        /// <summary>Whether it is a terrain, and not a mesh.</summary>
        public bool IsTerrain => isTerrain != 0;
        /// <summary>Whether all soil has stopped slumping.</summary>
        public bool IsSettled => isSettled != 0;
    }
}
