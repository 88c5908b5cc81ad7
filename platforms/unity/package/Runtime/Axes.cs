using System.Runtime.InteropServices;

namespace Trodden
{
    // Unity's axes are the library's, mirrored along z. These three types show Unity's and hold the library's, so
    // that nothing else needs converting. Right stays right, and so a left boot stays a left boot.

    /// <summary>A point or a vector in Unity's axes: x is right, y is up, and z is forward.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public partial struct Vec3
    {
        readonly double x, y, z;

        /// <summary>From its components.</summary>
        public Vec3(double x, double y, double z) { this.x = x; this.y = y; this.z = 0 - z; }

        /// <summary>To the right.</summary>
        public double X => x;
        /// <summary>Up.</summary>
        public double Y => y;
        /// <summary>Forward.</summary>
        public double Z => 0 - z;

        /// <summary>Its components.</summary>
        public override string ToString() => $"({X}, {Y}, {Z})";
    }

    /// <summary>An angular velocity or a torque in Unity's axes. It mirrors differently from a vector.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public partial struct Axial
    {
        readonly double x, y, z;

        /// <summary>From its components.</summary>
        public Axial(double x, double y, double z) { this.x = 0 - x; this.y = 0 - y; this.z = z; }

        /// <summary>About x: positive for a wheel that rolls along z.</summary>
        public double X => 0 - x;
        /// <summary>About y: positive for a turn to the right.</summary>
        public double Y => 0 - y;
        /// <summary>About z.</summary>
        public double Z => z;

        /// <summary>Its components.</summary>
        public override string ToString() => $"({X}, {Y}, {Z})";
    }

    /// <summary>A rotation in Unity's axes, as a unit quaternion.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public partial struct Quat
    {
        readonly float x, y, z, w;

        /// <summary>From its components.</summary>
        public Quat(float x, float y, float z, float w) { this.x = 0 - x; this.y = 0 - y; this.z = z; this.w = w; }

        /// <summary>Its components.</summary>
        public override string ToString() => $"({0 - x}, {0 - y}, {z}, {w})";
    }
}
