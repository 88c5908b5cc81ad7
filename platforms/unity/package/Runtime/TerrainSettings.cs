using System;
using System.Runtime.InteropServices;

namespace Trodden
{
    /// <summary>What the ground is made of.</summary>
    public enum Soil : uint
    {
        /// <summary>No soil: it takes no tracks.</summary>
        Hard,
        /// <summary>In a probe, one that a scene has defined under a name of its own.</summary>
        Other,
        /// <summary>Settled snow.</summary>
        Snow,
        /// <summary>Fresh, cold snow.</summary>
        Powder,
        /// <summary>A winter road.</summary>
        PackedSnow,
        /// <summary>Thawing snow, with hardly any grip.</summary>
        Slush,
        /// <summary>A dune.</summary>
        Sand,
        /// <summary>The same.</summary>
        DrySand,
        /// <summary>A beach at low tide.</summary>
        WetSand,
        /// <summary>A field, which rain turns to mud.</summary>
        Dirt,
        /// <summary>A bog.</summary>
        Mud,
    }

    /// <summary>One of the up to 32 layers that a terrain is painted with. They may have up to 8 different soils.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Layer
    {
        uint structSize;
        /// <summary>What it is made of.</summary>
        public Soil Soil;
        /// <summary>Metres of that: 0 to 2.</summary>
        public float Depth;

        /// <summary>So many metres of a soil.</summary>
        public Layer(Soil soil, float depth)
        {
            Native.trodden_layer_init(out this, (UIntPtr)Size<Layer>.Bytes).Check();
            Soil = soil;
            Depth = depth;
        }
    }

    /// <summary>The size of a terrain, and how its tracks are held.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct TerrainSettings
    {
        uint structSize;
        /// <summary>Ticks a second: 10 to 1,000, by default 60.</summary>
        public int TickRate;
        /// <summary>Metres along x.</summary>
        public double Width;
        /// <summary>Metres along z.</summary>
        public double Length;
        /// <summary>The side of a cell of its tracks: 0.005 to 0.25 metres, by default 0.02.</summary>
        public double CellSize;
        /// <summary>Past this many mebibytes, tracks are compressed and then paged to disk. By default 256.</summary>
        public double MemoryBudgetMb;
        internal int columns, rows, paintColumns, paintRows;
        uint heightsIncludeSoil, reserved;

        /// <summary>A terrain of so many metres along x and z.</summary>
        public TerrainSettings(double width, double length)
        {
            Native.trodden_terrain_init(out this, (UIntPtr)Size<TerrainSettings>.Bytes).Check();
            Width = width;
            Length = length;
        }

        /// <summary>Whether the heights are those of the soil's surface. By default the soil lies on top of them.</summary>
        public bool HeightsIncludeSoil
        {
            get => heightsIncludeSoil != 0;
            set => heightsIncludeSoil = value ? 1u : 0;
        }
    }
}
