using System;
using System.Runtime.InteropServices;

namespace Trodden
{
    /// <summary>The underside of a contact, with its default width and length in metres.</summary>
    public enum Shape : uint
    {
        /// <summary>Flat and round: 0.3 x 0.3.</summary>
        Disc,
        /// <summary>Flat and rectangular: 0.3 x 0.3.</summary>
        Box,
        /// <summary>A ball: 0.3 x 0.3.</summary>
        Sphere,
        /// <summary>A lying rod with round ends: 0.2 x 0.6.</summary>
        Capsule,
        /// <summary>0.125 x 0.32.</summary>
        LeftBoot,
        /// <summary>0.125 x 0.32.</summary>
        RightBoot,
        /// <summary>0.09 x 0.1.</summary>
        Paw,
        /// <summary>0.13 x 0.14.</summary>
        Hoof,
        /// <summary>An upright tyre, whose length is its diameter: 0.25 x 0.7.</summary>
        Wheel,
        /// <summary>A brush that digs for as long as it is held, and raises no rim: 0.5 x 0.5.</summary>
        Soft,
    }

    /// <summary>What a contact does. All but a press take no notice of its load.</summary>
    public enum ContactAction : uint
    {
        /// <summary>Sinks in, and packs the soil or raises it into a rim.</summary>
        Press,
        /// <summary>Takes soil away, down to its depth.</summary>
        Scoop,
        /// <summary>Pours on its volume of the soil that lies there.</summary>
        Heap,
        /// <summary>Makes a crater, and throws the soil around it.</summary>
        Blast,
        /// <summary>Takes snow away, down to its depth.</summary>
        Melt,
        /// <summary>Cuts at its depth, and pushes the soil along its sweep.</summary>
        Plough,
    }

    /// <summary>Something that touches the ground during one tick. Lengths are in metres.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Contact
    {
        uint structSize;
        /// <summary>Its underside.</summary>
        public Shape Shape;
        /// <summary>What it does. By default it presses.</summary>
        public ContactAction Action;
        uint hasDepth;
        /// <summary>A point over or under its middle. Its height does not decide how deep it sinks.</summary>
        public Vec3 Position;
        /// <summary>Where it points, at any length. By default along z.</summary>
        public Vec3 Forward;
        /// <summary>How far it has moved during the tick, of which the last 40 metres count. It presses all the way.</summary>
        public Vec3 Sweep;
        /// <summary>How far a wheel has rolled so far, which places its tread.</summary>
        public double Rolled;
        /// <summary>Its full width: 0.001 to 40, or 0 for that of its shape.</summary>
        public float Width;
        /// <summary>The same for its length.</summary>
        public float Length;
        /// <summary>Its load in kilograms. With no mass, pressure or depth it presses as a walker does.</summary>
        public float Mass;
        /// <summary>Its load in pascals, in place of a mass.</summary>
        public float Pressure;
        float depth;
        /// <summary>Degrees that it has turned to the right during the tick: -180 to 180.</summary>
        public float Turn;
        /// <summary>How far a wheel's rim has slid backwards during the tick, by which it digs.</summary>
        public float Spin;
        /// <summary>The cubic metres that a heap pours.</summary>
        public float Volume;
        /// <summary>Metres a second that a soft brush digs in its middle: 0 to 20, by default 1.</summary>
        public float Strength;
        /// <summary>From a soft brush's flat bottom (0) to a spike (8). By default 1.</summary>
        public float Falloff;

        /// <summary>A contact at rest.</summary>
        public Contact(Shape shape, Vec3 position)
        {
            Native.trodden_contact_init(out this, (UIntPtr)Size<Contact>.Bytes).Check();
            Shape = shape;
            Position = position;
        }

        /// <summary>How far below the undisturbed surface it reaches: -2 to 100. With a load too, the shallower wins.</summary>
        public float? Depth
        {
            get => hasDepth != 0 ? depth : (float?)null;
            set { hasDepth = value.HasValue ? 1u : 0; depth = value ?? 0; }
        }
    }
}
